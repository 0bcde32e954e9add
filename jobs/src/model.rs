//! A model as the user named it.

use std::path::Path;

use bodyshop_learn::{LearnError, Model};

/// A model, and what to call it.
#[derive(Debug, Clone)]
pub struct NamedModel {
    /// Its path as given, or [`NamedModel::SHIPPED`].
    pub name: String,
    /// The networks.
    pub model: Model,
}

impl NamedModel {
    /// The name of the model inside this library.
    pub const SHIPPED: &str = "shipped";

    /// Reads a model file or a training run's folder. No path, or `shipped` unless such a file exists, is the model
    /// inside this library.
    pub fn open(path: Option<&Path>) -> Result<Self, LearnError> {
        match path.filter(|path| *path != Path::new(Self::SHIPPED) || path.exists()) {
            Some(path) => Ok(Self { name: Path::new(".").join(path).display().to_string(), model: Model::load(path)? }),
            None => Ok(Self { name: Self::SHIPPED.into(), model: Model::shipped()? }),
        }
    }
}
