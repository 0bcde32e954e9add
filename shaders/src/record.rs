//! Declares a record once, and derives from it the Rust struct, the WGSL struct and the WGSL accessors.
//!
//! A record is a packed run of 32-bit words. Kernels reach it only through the generated accessors, so WGSL's own
//! alignment rules never apply.

use bytemuck::Pod;

/// The shape of a value that kernels and host both read.
#[derive(Debug, Clone, Copy)]
pub enum Type {
    /// `f32`.
    Float,
    /// `u32`.
    Unsigned,
    /// A vector of this many `f32`.
    Vector(usize),
    /// A struct's name and fields.
    Struct(&'static str, &'static [(&'static str, Type)]),
}

/// A value that kernels and host both read.
pub trait Record: Pod {
    /// Its shape.
    const TYPE: Type;
    /// Its size in 32-bit words.
    const WORDS: usize = size_of::<Self>() / 4;
    /// Its size in the design buffer, where records start on 16-byte boundaries.
    const QUADS: usize = Self::WORDS.div_ceil(4);
}

impl Record for f32 {
    const TYPE: Type = Type::Float;
}

impl Record for u32 {
    const TYPE: Type = Type::Unsigned;
}

impl<const N: usize> Record for [f32; N] {
    const TYPE: Type = Type::Vector(N);
}

macro_rules! records {
    ($($(#[$meta:meta])* struct $name:ident { $($(#[$doc:meta])* $field:ident: $type:ty,)* })*) => {$(
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(C)]
        pub struct $name {
            $($(#[$doc])* pub $field: $type,)*
        }

        impl $crate::Record for $name {
            const TYPE: $crate::Type = $crate::Type::Struct(
                stringify!($name),
                &[$((stringify!($field), <$type as $crate::Record>::TYPE),)*],
            );
        }
    )*};
}
pub(crate) use records;

impl Type {
    /// The fields of a struct; none for any other type.
    pub fn fields(self) -> &'static [(&'static str, Type)] {
        match self {
            Self::Struct(_, fields) => fields,
            _ => &[],
        }
    }

    /// The name in WGSL.
    pub fn name(self) -> String {
        match self {
            Self::Float => "f32".into(),
            Self::Unsigned => "u32".into(),
            Self::Vector(size) => format!("vec{size}f"),
            Self::Struct(name, _) => name.into(),
        }
    }

    pub(crate) fn declaration(self) -> String {
        let fields: Vec<_> = self.fields().iter().map(|(name, field)| format!("{name}: {}", field.name())).collect();
        format!("struct {} {{ {} }}\n", self.name(), fields.join(", "))
    }

    /// An expression that builds the value from successive `u32` expressions.
    pub(crate) fn assemble(self, next_word: &mut dyn FnMut() -> String) -> String {
        let parts: Vec<_> = match self {
            Self::Float => return format!("bitcast<f32>({})", next_word()),
            Self::Unsigned => return next_word(),
            Self::Vector(size) => (0..size).map(|_| Self::Float.assemble(next_word)).collect(),
            Self::Struct(_, fields) => fields.iter().map(|(_, field)| field.assemble(next_word)).collect(),
        };
        format!("{}({})", self.name(), parts.join(", "))
    }

    /// One `u32` expression for each word of `value`.
    pub(crate) fn words_of(self, value: &str) -> Vec<String> {
        match self {
            Self::Float => vec![format!("bitcast<u32>({value})")],
            Self::Unsigned => vec![value.into()],
            Self::Vector(size) => (0..size).flat_map(|i| Self::Float.words_of(&format!("{value}[{i}]"))).collect(),
            Self::Struct(_, fields) => {
                fields.iter().flat_map(|(name, field)| field.words_of(&format!("{value}.{name}"))).collect()
            }
        }
    }
}
