//! JSON as the harness needs it. serde would be an eighth of what every user builds.

use std::borrow::Cow;
use std::fmt;

pub use nojson::DisplayJson;
use nojson::{JsonFormatter, RawJson, RawJsonValue};

use crate::keep;

/// A part of a document that has been read, or nothing where the part is missing.
#[derive(Clone, Copy)]
pub struct Part(Option<RawJsonValue<'static, 'static>>);

impl Part {
    /// Keeps the document for as long as the process lasts.
    pub fn read(text: &str) -> std::io::Result<Self> {
        let document = RawJson::parse(String::from(text).leak()).map_err(std::io::Error::other)?;
        Ok(Self(Some(keep(document).value())))
    }

    pub fn get(self, name: &str) -> Self {
        Self(self.0.and_then(|value| value.to_member(name).ok()?.optional()))
    }

    pub fn members(self) -> Option<Vec<(&'static str, Self)>> {
        Some(self.0?.to_object().ok()?.map(|(name, value)| (Self(Some(name)).text(), Self(Some(value)))).collect())
    }

    pub fn items(self) -> Option<Vec<Self>> {
        Some(self.0?.to_array().ok()?.map(|item| Self(Some(item))).collect())
    }

    pub fn first(self) -> Self {
        Self(self.0.and_then(|value| value.to_array().ok()?.next()))
    }

    pub fn string(self) -> Option<&'static str> {
        Some(match self.0?.to_unquoted_string_str().ok()? {
            Cow::Borrowed(text) => text,
            Cow::Owned(text) => text.leak(),
        })
    }

    /// Empty unless it is a string.
    pub fn text(self) -> &'static str {
        self.string().unwrap_or_default()
    }

    /// As the document spells it. What is missing is `null`.
    pub fn spelling(self) -> &'static str {
        self.0.map_or("null", RawJsonValue::as_raw_str)
    }
}

/// Text that is JSON.
pub struct Written(pub String);

impl DisplayJson for Written {
    fn fmt(&self, out: &mut JsonFormatter) -> fmt::Result {
        out.inner_mut().write_str(&self.0)
    }
}

pub type Member<'a> = (&'a str, &'a dyn DisplayJson);

pub fn write(value: &dyn DisplayJson) -> String {
    nojson::Json(value).to_string()
}

pub fn object(members: &[Member]) -> Written {
    Written(write(&nojson::object(|object| members.iter().try_for_each(|(name, value)| object.member(name, value)))))
}

/// An object that has each of the `optional` members only if it applies.
pub fn object_with(members: &[Member], optional: &[(bool, Member)]) -> Written {
    let applying = optional.iter().filter_map(|&(applies, member)| applies.then_some(member));
    object(&members.iter().copied().chain(applying).collect::<Vec<_>>())
}

/// An object whose names are not fixed.
pub fn table(entries: &[(&str, Written)]) -> Written {
    object(&entries.iter().map(|(name, value)| (*name, value as _)).collect::<Vec<_>>())
}
