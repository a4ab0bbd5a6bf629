//! What a user runs to make an ONNX graph of a model that we cannot read. Tests run each of these.

/// The newer exporter fixes the length of a recurrent network's words.
pub(super) const PYTORCH: &str = r#"torch.onnx.export(model.eval(), (torch.zeros(2, 8, dtype=torch.long),), "model.onnx", dynamo=False,
                  input_names=["word"], dynamic_axes={"word": {0: "batch", 1: "length"}})"#;

/// Without a signature, Keras refuses a model that has been loaded and not yet called.
pub(super) const KERAS: &str =
    r#"model.export("model.onnx", format="onnx", input_signature=model.inputs)  # needs tf2onnx"#;

pub(super) const KERAS_2: &str = r#"tf2onnx.convert.from_keras(model, output_path="model.onnx")"#;

/// A graph over strings has no inputs that symbols could stand for, so the layer is cut off.
pub(super) const KERAS_TEXT: &str = r#"text = next(layer for layer in model.layers if isinstance(layer, keras.layers.TextVectorization))
with open("vocabulary.json", "w") as file:  # for --vocabulary
    json.dump(text.get_vocabulary(), file)
rest = keras.Model(text.output, model.outputs[0])
rest.export("model.onnx", format="onnx", input_signature=rest.inputs)  # needs tf2onnx"#;

pub(super) const KERAS_2_TEXT: &str = r#"text = next(layer for layer in model.layers if isinstance(layer, keras.layers.TextVectorization))
with open("vocabulary.json", "w") as file:  # for --vocabulary
    json.dump(text.get_vocabulary(), file)
tf2onnx.convert.from_keras(keras.Model(text.output, model.outputs[0]), output_path="model.onnx")"#;

pub(super) const SAVED_MODEL: &str =
    "python -m tf2onnx.convert --saved-model FOLDER --output model.onnx";
