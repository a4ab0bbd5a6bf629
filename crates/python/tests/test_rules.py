"""Rules for models of tables."""

import pickle
from pathlib import Path

import autex
import numpy as np
import pandas as pd
import pytest
import torch
from conftest import AMPLE
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier


def rooms(seed):
    draw = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "lux": draw.integers(0, 8, 500) * 100,
            "room": pd.Categorical(draw.choice(["hall", "study", "attic"], 500)),
            "is_home": draw.random(500) < 0.7,
        }
    )


def lamp(table):
    return ((table["lux"] < 250) & (table["room"] != "attic") & table["is_home"]).astype(int)


def test_a_pipeline_gets_frames_like_its_own_and_its_labels_come_back():
    encode = make_column_transformer((OneHotEncoder(), ["room"]), remainder="passthrough")
    pipeline = make_pipeline(encode, DecisionTreeClassifier()).fit(rooms(0), lamp(rooms(0)))
    result = autex.rules(rooms(0), pipeline, time=AMPLE)
    assert (len(result.rules), result.fidelity, result.coverage) == (2, 1, 1)
    assert result.predict(rooms(1)) == lamp(rooms(1)).tolist()
    assert pickle.loads(pickle.dumps(result)).predict(rooms(1)) == lamp(rooms(1)).tolist()


def test_made_up_rows_have_the_types_of_the_real_ones():
    seen = []
    autex.rules(rooms(0), lambda table: seen.append(table) or lamp(table), time=AMPLE)
    assert len(seen) > 1 and seen[0].equals(rooms(0))
    assert all(table.dtypes.equals(rooms(0).dtypes) for table in seen)


def test_logged_decisions_give_rules_that_are_saved_and_loaded():
    log = rooms(0).assign(lamp=lamp(rooms(0)).map({0: "off", 1: "on"}), day=pd.Timestamp(0))
    with pytest.raises(autex.Error, match="'day' holds times"):
        autex.rules(log, target="lamp")
    result = autex.rules(log, target="lamp", ignore="day", time=AMPLE)
    result.save("rules.json")
    assert autex.load("rules.json").predict(log) == log["lamp"].tolist()
    assert autex.rules(log, target=log["lamp"], ignore=["day"], time=AMPLE).rules == result.rules

    entities = {"lux": "sensor.lux", "room": "sensor.room", "is_home": "sensor.home"}
    result.save("rules.yaml", entities | {"lamp": "light.desk"})
    assert "light.desk" in Path("rules.yaml").read_text()


@pytest.mark.parametrize("form", [np.array, torch.tensor, list])
def test_rows_in_any_form_are_named_by_their_place(form):
    rows = form([[float(x), float(y)] for x in range(20) for y in range(20)])
    result = autex.rules(rows, lambda rows: [bool(row[1] >= 7) for row in rows], time=AMPLE)
    assert [feature["name"] for feature in result.rules.to_dict()["features"]] == ["x1"]
    assert result.predict([[0, 3], [0, 12]]) == [False, True]


def test_a_modules_highest_score_decides():
    module = torch.nn.Linear(2, 2)
    module.load_state_dict({"weight": torch.tensor([[0.0, 0], [1, 0]]), "bias": torch.zeros(2)})
    rows = np.random.default_rng(0).normal(size=(300, 2))
    result = autex.rules(rows, module, columns=["heat", "noise"], classes=["cold", "warm"])
    assert result.predict({"heat": [-0.5, 0.5]}) == ["cold", "warm"]


def test_a_score_that_may_be_a_logit_or_aim_at_one_needs_its_threshold():
    rows = np.linspace(-0.1, 1.1, 100)[:, None]
    with pytest.raises(autex.Error, match=r"threshold=0\.5"):
        autex.rules(rows, lambda rows: rows[:, 0])
    result = autex.rules(rows, lambda rows: rows[:, 0], threshold=0.5, time=AMPLE)
    assert result.predict([[0.3], [0.7]]) == [0, 1] and "threshold=0.5" in repr(result)


def test_several_targets_give_tuples_and_a_missing_value_gives_none():
    table = {
        "lux": [10, 20, 30, 700, 800, 900] * 5,
        "lamp": [*"111000"] * 5,
        "blind": [*"uuuddd"] * 5,
    }
    result = autex.rules(table, target=["lamp", "blind"], hold_out=0)
    assert result.predict({"lux": [0, 999, None]}) == [("1", "u"), ("0", "d"), None]


def test_a_regressor_gets_rules_with_a_number_each():
    rows = np.random.default_rng(0).uniform(size=(200, 2))
    regressor = LinearRegression().fit(rows, 10 * rows[:, 0])
    for model, options in [(regressor, {}), (regressor.predict, {"quantity": True})]:
        result = autex.rules(rows, model, time=AMPLE, **options)
        assert len(result.rules) <= 10 and result.details["unseen"]["quantities"][0]["error"] < 0.5
        assert result.predict([[0.2, 0], [0.8, 0]]) == pytest.approx([2, 8], abs=0.8)


def test_ids_and_effects_stay_out_of_an_automation():
    log = rooms(0).assign(lamp=lamp(rooms(0))).sort_values("lamp")
    log = log.assign(Id=range(500), watts=40 * log["lamp"])
    result = autex.rules(log, target="lamp", time=AMPLE)
    assert "Id" in result.warnings[0] and result.details["alternative"]["without"] == ["watts"]
    assert result.alternative.predict(rooms(1)) == lamp(rooms(1)).tolist()
    result.save("rules.yaml", {name: f"sensor.{name}" for name in rooms(0)} | {"lamp": "light.a"})
    assert "sensor.lux" in Path("rules.yaml").read_text()


def test_a_fault_names_its_cause():
    rows = np.random.default_rng(0).normal(size=(50, 2))
    for arguments, options, fault, message in [
        ([rows], {}, TypeError, "either `model` or `target`"),
        ([rows], {"target": "y"}, autex.Error, "no column 'y'"),
        ([rows], {"target": [0, 1] * 10}, autex.Error, "50 rows, but there are 20"),
        ([{"ts": range(1767571200, 1767571250)}], {"target": [0, 1] * 25}, autex.Error, "Unix"),
        ([lamp, rows], {}, TypeError, "not a function"),
        ([[[1, 2], [3]], lamp], {}, autex.Error, "as many values"),
        ([[[1, 2], 3], lamp], {}, autex.Error, "as many values"),
    ]:
        with pytest.raises(fault, match=message):
            autex.rules(*arguments, **options)


def test_a_long_table_is_decided_row_for_row():
    result = autex.rules(rooms(0), lamp)
    long = pd.concat(map(rooms, range(1, 40)), ignore_index=True)
    for table in (long, long[::-1], long.to_dict("list")):
        assert result.predict(table) == lamp(pd.DataFrame(table)).tolist()
    assert result.predict(long[:0]) == []
    with pytest.raises(autex.Error, match="19500 rows"):
        result.predict({**long.to_dict("list"), "is_home": [True] * 19499})
