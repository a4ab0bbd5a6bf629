use autex_experiments::smart_home::Curtain::{Closed, Half, Open};
use autex_experiments::smart_home::Inhabitant::{Absent, Entertaining, Sleeping, Working};
use autex_experiments::smart_home::{Inhabitant, STEPS_PER_DAY, Service, Setting, Situation};
use autex_pbre::{Method, Options, extract_and_test};

#[test]
fn rewards_are_the_papers() {
    // Inhabitant, outdoor light, lamp, curtain; then the rewards of the three services.
    let cases = [
        (Absent, 500.0, 0, Closed, [4.0, 4.0, 4.0]),
        (Sleeping, 0.0, 0, Half, [-4.0, -4.0, -4.0]),
        (Working, 10.0, 3, Closed, [4.0, 4.0, 4.0]),
        (Working, 10.0, 2, Open, [-4.0, -4.0, -4.0]),
        (Working, 300.0, 0, Open, [4.0, 4.0, 8.0]),
        (Working, 600.0, 3, Closed, [2.0, 2.0, -8.0]),
        (Entertaining, 600.0, 1, Half, [4.0, 4.0, 4.0]),
        (Entertaining, 450.0, 0, Open, [4.0, 4.0, 8.0]),
    ];
    for (inhabitant, outdoor, lamp, curtain, expected) in cases {
        let (situation, setting) = (Situation { inhabitant, outdoor }, Setting { lamp, curtain });
        let rewards = Service::ALL.map(|service| service.reward(situation, setting));
        assert_eq!(rewards, expected, "{situation:?}, {setting:?}");
    }
}

#[test]
fn days_follow_the_sun_and_the_inhabitant_changes_on_the_hour() {
    let days: Vec<_> = Service::V2.situations(1).take(50 * STEPS_PER_DAY).collect();
    for day in days.chunks(STEPS_PER_DAY) {
        // At 9:00 the sun gives 600 / √e.
        for (hour, sun) in [(0, 0.2), (9, 363.9), (12, 600.0)] {
            assert!((sun..sun + 5.1).contains(&day[12 * hour].outdoor));
        }
    }
    assert!(days.chunks(12).all(|hour| hour.iter().all(|s| s.inhabitant == hour[0].inhabitant)));
    for state in Inhabitant::ALL {
        let hours = days.chunks(12).filter(|hour| hour[0].inhabitant == state).count();
        assert!((250..350).contains(&hours), "{state:?} in {hours} of 1200 hours");
    }
}

#[test]
fn a_network_reads_inputs_and_gives_q_values_in_a_fixed_order() {
    let situation = Situation { inhabitant: Entertaining, outdoor: 250.0 };
    assert_eq!(Service::V1.inputs(situation), [0.0, 0.0, 1.0, 0.0]);
    assert_eq!(Service::V3.inputs(situation), [0.0, 0.0, 1.0, 0.0, 0.25]);
    let q_values = [0.0, 1.0, 0.5, 3.0, 3.0, -2.0, -1.0, -3.0];
    assert_eq!(Setting::greedy(&q_values), Setting { lamp: 3, curtain: Half });
}

#[test]
fn rules_follow_the_best_controller() {
    for service in [Service::V2, Service::V3] {
        let log = |seed| {
            let steps: Vec<_> = service.situations(seed).take(60 * STEPS_PER_DAY).collect();
            let settings: Vec<_> = steps.iter().map(|&now| service.best_setting(now)).collect();
            service.dataset(&steps, &settings).unwrap()
        };
        let mut options = Options::default();
        let list = extract_and_test(&log(0), &log(1), &options).unwrap();
        options.method = Method::Paper(Default::default());
        let paper = extract_and_test(&log(0), &log(1), &options).unwrap();
        assert!(list.metrics().fidelity >= 0.998, "{list}");
        assert!(list.metrics().rules <= paper.metrics().rules, "{list}\n{paper}");
    }
}
