//! Builds an ONNX graph, one operator at a time.

use std::collections::{BTreeMap, HashSet};

use ndarray::{ArrayView, Dimension};
use prost::Message;

use super::proto::{self, Attribute, Element, Tensor};

/// The versions of ONNX 1.8, which every maintained runtime supports.
const IR_VERSION: i64 = 7;
const OPERATOR_SETS: [(&str, i64); 2] = [("", 13), (ML_DOMAIN, 2)];
const ML_DOMAIN: &str = "ai.onnx.ml";

/// The name of a tensor.
pub type Value = String;

/// Inputs must be declared first, since every other name gives way to theirs.
#[derive(Default)]
pub struct Graph {
    proto: proto::Graph,
    names: HashSet<String>,
}

impl Graph {
    /// An input with any number of rows.
    pub fn input(&mut self, name: &str, element: Element, width: usize) -> Value {
        let name = self.claim(name.to_owned());
        self.proto.input.push(declaration(&name, element, Some(width)));
        name
    }

    /// An output with a row for each input row, or with one entry for each if it has no `width`.
    pub fn output(&mut self, name: &str, value: &Value, element: Element, width: Option<usize>) {
        let name = self.claim(name.to_owned());
        self.proto.output.push(declaration(&name, element, width));
        self.proto.node.push(node("Identity", &[value], name));
    }

    pub fn numbers<D: Dimension>(&mut self, array: ArrayView<'_, f64, D>) -> Value {
        let data = Tensor { double_data: array.iter().copied().collect(), ..Tensor::default() };
        self.constant(Element::Double, array.shape(), data)
    }

    pub fn list(&mut self, numbers: &[f64]) -> Value {
        self.numbers(ndarray::aview1(numbers))
    }

    pub fn indices(&mut self, indices: impl IntoIterator<Item = usize>) -> Value {
        let int64_data: Vec<i64> = indices.into_iter().map(|index| index as i64).collect();
        let shape = [int64_data.len()];
        self.constant(Element::Int64, &shape, Tensor { int64_data, ..Tensor::default() })
    }

    pub fn texts(&mut self, texts: &[String]) -> Value {
        let data = Tensor { string_data: texts.to_vec(), ..Tensor::default() };
        self.constant(Element::Text, &[texts.len()], data)
    }

    pub fn apply(&mut self, operator: &str, inputs: &[&Value]) -> Value {
        self.apply_with(operator, inputs, &[])
    }

    pub fn apply_with(
        &mut self,
        operator: &str,
        inputs: &[&Value],
        settings: &[(&str, i64)],
    ) -> Value {
        let output = self.fresh();
        let attribute =
            settings.iter().map(|&(name, value)| Attribute::integer(name, value)).collect();
        self.proto.node.push(proto::Node { attribute, ..node(operator, inputs, output.clone()) });
        output
    }

    /// Applies an operator to a value and a list of numbers, one for each of its columns or one for all.
    pub fn with_list(&mut self, operator: &str, value: &Value, numbers: &[f64]) -> Value {
        let list = self.list(numbers);
        self.apply(operator, &[value, &list])
    }

    pub fn times(&mut self, value: &Value, matrix: ndarray::ArrayView2<f64>) -> Value {
        let matrix = self.numbers(matrix);
        self.apply("MatMul", &[value, &matrix])
    }

    pub fn columns(&mut self, value: &Value, columns: impl IntoIterator<Item = usize>) -> Value {
        let columns = self.indices(columns);
        self.apply_with("Gather", &[value, &columns], &[("axis", 1)])
    }

    pub fn as_numbers(&mut self, truths: &Value) -> Value {
        self.cast(truths, Element::Double)
    }

    pub fn cast(&mut self, value: &Value, to: Element) -> Value {
        self.apply_with("Cast", &[value], &[("to", to as i64)])
    }

    /// The number that `table` gives each text, or `otherwise`.
    pub fn look_up(
        &mut self,
        texts: &Value,
        table: BTreeMap<String, usize>,
        otherwise: usize,
    ) -> Value {
        let attributes = vec![
            Attribute::texts("keys_strings", table.keys().cloned()),
            Attribute::integers("values_int64s", table.into_values()),
            Attribute::integer("default_int64", otherwise as i64),
        ];
        self.apply_ml("LabelEncoder", texts, attributes)
    }

    /// Applies an operator of the machine-learning domain.
    pub fn apply_ml(&mut self, operator: &str, input: &Value, attribute: Vec<Attribute>) -> Value {
        let output = self.fresh();
        self.proto.node.push(proto::Node {
            attribute,
            domain: ML_DOMAIN.into(),
            ..node(operator, &[input], output.clone())
        });
        output
    }

    pub fn encode(self, metadata: Vec<(&str, String)>) -> Vec<u8> {
        let uses = |domain: &str| self.proto.node.iter().any(|node| node.domain == domain);
        let sets = OPERATOR_SETS.into_iter().filter(|(domain, _)| uses(domain));
        let model = proto::Model {
            ir_version: IR_VERSION,
            producer_name: env!("CARGO_PKG_NAME").into(),
            producer_version: env!("CARGO_PKG_VERSION").into(),
            opset_import: sets
                .map(|(domain, version)| proto::OperatorSet { domain: domain.into(), version })
                .collect(),
            metadata_props: metadata
                .into_iter()
                .map(|(key, value)| proto::Entry { key: key.into(), value })
                .collect(),
            graph: proto::Graph { name: env!("CARGO_PKG_NAME").into(), ..self.proto },
        };
        model.encode_to_vec()
    }

    fn constant(&mut self, element: Element, shape: &[usize], data: Tensor) -> Value {
        let (name, dims) = (self.fresh(), shape.iter().map(|&length| length as i64).collect());
        self.proto.initializer.push(Tensor {
            name: name.clone(),
            dims,
            data_type: element as i32,
            ..data
        });
        name
    }

    fn fresh(&mut self) -> Value {
        self.claim(format!("value_{}", self.names.len()))
    }

    fn claim(&mut self, mut name: String) -> Value {
        while !self.names.insert(name.clone()) {
            name.push('_');
        }
        name
    }
}

fn node(operator: &str, inputs: &[&Value], output: Value) -> proto::Node {
    let input = inputs.iter().copied().cloned().collect();
    proto::Node { op_type: operator.into(), input, output: vec![output], ..proto::Node::default() }
}

fn declaration(name: &str, element: Element, width: Option<usize>) -> proto::ValueInfo {
    let rows = proto::Dimension { dim_param: Some("rows".into()), dim_value: None };
    let width =
        width.map(|width| proto::Dimension { dim_value: Some(width as i64), dim_param: None });
    let shape = proto::Shape { dim: [rows].into_iter().chain(width).collect() };
    proto::ValueInfo {
        name: name.into(),
        kind: proto::Type { tensor_type: proto::TensorType { elem_type: element as i32, shape } },
    }
}
