//! Builds an ONNX graph, one operation at a time. Every value but a constant has the batch as its first axis.

use burn::tensor::Tensor;
use prost::Message;

use super::proto::{self, Attribute, Port};

/// The first set with layer normalisation, and the file format that came with it.
const OPERATOR_SET: i64 = 17;
const IR_VERSION: i64 = 8;

/// A constant, or the result of an operation.
#[derive(Debug, Clone, Copy)]
pub struct GraphValue(usize);

/// A graph with one input.
#[derive(Default)]
pub struct Graph {
    proto: proto::GraphProto,
    values: usize,
}

impl GraphValue {
    /// The graph's input.
    pub const INPUT: Self = Self(0);

    fn name(self) -> String {
        if self.0 == 0 { "obs".into() } else { format!("v{}", self.0) }
    }
}

impl Graph {
    fn next(&mut self) -> GraphValue {
        self.values += 1;
        GraphValue(self.values)
    }

    fn tensor(&mut self, element: i32, shape: &[usize], little_endian: Vec<u8>) -> GraphValue {
        let (value, shape) = (self.next(), shape.iter().map(|&length| length as i64).collect());
        self.proto.constants.push(proto::TensorProto { shape, element, name: value.name(), little_endian });
        value
    }

    fn integers(&mut self, shape: &[usize], values: impl IntoIterator<Item = i64>) -> GraphValue {
        self.tensor(proto::INT64, shape, values.into_iter().flat_map(i64::to_le_bytes).collect())
    }

    fn with_attributes(&mut self, operator: &str, inputs: &[GraphValue], attributes: Vec<Attribute>) -> GraphValue {
        let (value, inputs) = (self.next(), inputs.iter().map(|input| input.name()).collect());
        self.proto.nodes.push(proto::Node { inputs, output: value.name(), operator: operator.into(), attributes });
        value
    }

    /// A constant.
    pub fn floats(&mut self, shape: &[usize], values: &[f32]) -> GraphValue {
        self.tensor(proto::FLOAT, shape, values.iter().flat_map(|value| value.to_le_bytes()).collect())
    }

    /// A constant from a tensor on the host.
    pub fn constant<const D: usize>(&mut self, tensor: Tensor<D>) -> GraphValue {
        self.floats(&tensor.dims(), &crate::backend::download(tensor).expect("the host's tensors can be read"))
    }

    /// One of ONNX's operators, by name.
    pub fn apply(&mut self, operator: &str, inputs: &[GraphValue]) -> GraphValue {
        self.with_attributes(operator, inputs, Vec::new())
    }

    /// An operator whose second input is a constant.
    pub fn with<const D: usize>(&mut self, operator: &str, input: GraphValue, constant: Tensor<D>) -> GraphValue {
        let constant = self.constant(constant);
        self.apply(operator, &[input, constant])
    }

    /// An operator whose second input is a number.
    pub fn with_number(&mut self, operator: &str, input: GraphValue, number: f32) -> GraphValue {
        let number = self.floats(&[], &[number]);
        self.apply(operator, &[input, number])
    }

    /// Clamps to `±most`.
    pub fn clamp(&mut self, input: GraphValue, most: f32) -> GraphValue {
        let [least, most] = [-most, most].map(|bound| self.floats(&[], &[bound]));
        self.apply("Clip", &[input, least, most])
    }

    /// Picks columns of a matrix, and arranges each row's in `shape`.
    pub fn gather(
        &mut self,
        input: GraphValue,
        shape: &[usize],
        columns: impl IntoIterator<Item = usize>,
    ) -> GraphValue {
        let columns = self.integers(shape, columns.into_iter().map(|column| column as i64));
        self.with_attributes("Gather", &[input, columns], vec![Attribute::integer("axis", 1)])
    }

    /// A run of a matrix's columns.
    pub fn columns(&mut self, input: GraphValue, columns: std::ops::Range<usize>) -> GraphValue {
        self.gather(input, &[columns.len()], columns)
    }

    /// Joins along the last axis.
    pub fn concat(&mut self, inputs: &[GraphValue]) -> GraphValue {
        self.with_attributes("Concat", inputs, vec![Attribute::integer("axis", -1)])
    }

    /// Gives each row another shape.
    pub fn reshape(&mut self, input: GraphValue, shape: &[usize]) -> GraphValue {
        let shape = self.integers(&[1 + shape.len()], [-1].into_iter().chain(shape.iter().map(|&it| it as i64)));
        self.apply("Reshape", &[input, shape])
    }

    /// Transposes each row's matrix.
    pub fn transpose(&mut self, input: GraphValue) -> GraphValue {
        self.with_attributes("Transpose", &[input], vec![Attribute::integers("perm", &[0, 2, 1])])
    }

    /// For each row, 1 if any of its values is not zero, else 0.
    pub fn any(&mut self, input: GraphValue) -> GraphValue {
        let sizes = self.apply("Abs", &[input]);
        let total = self.sum(sizes, true);
        self.apply("Sign", &[total])
    }

    /// Dots each row's vector with each row of a matrix, which is a constant or that row's own.
    pub fn read_out(&mut self, vectors: GraphValue, matrix: GraphValue) -> GraphValue {
        let axes = self.integers(&[1], [1]);
        let vectors = self.apply("Unsqueeze", &[vectors, axes]);
        let products = self.apply("Mul", &[vectors, matrix]);
        self.sum(products, false)
    }

    fn sum(&mut self, input: GraphValue, keep_axis: bool) -> GraphValue {
        let axes = self.integers(&[1], [-1]);
        self.with_attributes("ReduceSum", &[input, axes], vec![Attribute::integer("keepdims", keep_axis.into())])
    }

    /// Normalises along the last axis.
    pub fn layer_norm(&mut self, input: GraphValue, gain: GraphValue, shift: GraphValue, epsilon: f32) -> GraphValue {
        self.with_attributes("LayerNormalization", &[input, gain, shift], vec![Attribute::float("epsilon", epsilon)])
    }

    /// A constant, once for each row of the finite matrix `rows`.
    pub fn repeated<const D: usize>(&mut self, rows: GraphValue, constant: Tensor<D>) -> GraphValue {
        let any = self.gather(rows, &[1; D], [0]);
        let zeros = self.with_number("Mul", any, 0.0);
        self.with("Add", zeros, constant)
    }

    /// The file, for a graph from `obs` to `actions` of these widths.
    pub fn finish(mut self, actions: GraphValue, widths: [usize; 2], metadata: Vec<(&str, String)>) -> Vec<u8> {
        let (inputs, output) = (vec![actions.name()], "actions".to_owned());
        self.proto.outputs.push(Port::rows(&output, widths[1]));
        self.proto.inputs.push(Port::rows(&GraphValue::INPUT.name(), widths[0]));
        self.proto.nodes.push(proto::Node { inputs, output, operator: "Identity".into(), attributes: Vec::new() });
        let model = proto::ModelProto {
            ir_version: IR_VERSION,
            producer_name: "bodyshop".into(),
            graph: Some(proto::GraphProto { name: "policy".into(), ..self.proto }),
            operator_sets: vec![proto::OperatorSet { version: OPERATOR_SET }],
            metadata: metadata.into_iter().map(|(key, value)| proto::EntryProto { key: key.into(), value }).collect(),
        };
        model.encode_to_vec()
    }
}
