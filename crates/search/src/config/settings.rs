//! Declares a group of settings, each with its reason and its default in one place.

/// A setting that is out of range.
pub(crate) struct Fault {
    pub(crate) name: &'static str,
    pub(crate) value: String,
}

/// A number that must be above 0, or a group of such numbers.
pub(crate) trait Setting {
    /// The first number that is out of range. This setting has the given `name`.
    fn fault(&self, name: &'static str) -> Option<Fault>;
}

impl Setting for usize {
    fn fault(&self, name: &'static str) -> Option<Fault> {
        (*self as f64).fault(name)
    }
}

impl Setting for u64 {
    fn fault(&self, name: &'static str) -> Option<Fault> {
        (*self as f64).fault(name)
    }
}

impl Setting for f64 {
    fn fault(&self, name: &'static str) -> Option<Fault> {
        (!self.is_finite() || *self <= 0.0).then(|| Fault { name, value: self.to_string() })
    }
}

impl<T: Setting> Setting for Vec<T> {
    fn fault(&self, name: &'static str) -> Option<Fault> {
        self.len().fault(name).or_else(|| self.iter().find_map(|item| item.fault(name)))
    }
}

/// Declares a struct of settings. Each field's documentation ends with its default.
macro_rules! settings {
    ($(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $field:ident: $type:ty = $default:expr,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub struct $name {
            $(
                $(#[$about])*
                #[doc = concat!("\n\nThe default is `", stringify!($default), "`.")]
                pub $field: $type,
            )*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }

        impl $crate::config::settings::Setting for $name {
            fn fault(&self, _: &'static str) -> Option<$crate::config::settings::Fault> {
                None$(.or_else(|| self.$field.fault(stringify!($field))))*
            }
        }
    };
}
pub(crate) use settings;
