//! What the standard library's names, and its conventions, say about a call.

use super::facts::{Effects, Kind};

/// Whether `name` is in `list`, whose entries are separated by spaces and may start or end with `*`.
pub fn listed(list: &str, name: &str) -> bool {
    // Plain loops, because cargo builds this crate without optimisation.
    let (list, name) = (list.as_bytes(), name.as_bytes());
    let (mut start, mut end) = (0, 0);
    while end <= list.len() {
        if end == list.len() || list[end] == b' ' {
            let found = if list[end - 1] == b'*' {
                name.starts_with(&list[start..end - 1])
            } else if list[start] == b'*' {
                name.ends_with(&list[start + 1..end])
            } else {
                end - start == name.len() && list[start] == name[0] && list[start..end] == *name
            };
            if found {
                return true;
            }
            start = end + 1;
        }
        end += 1;
    }
    false
}

pub const INTEGERS: &str = "u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize";

pub fn is_scalar_type(name: &str) -> bool {
    listed(INTEGERS, name) || listed("f32 f64 bool char", name)
}

const MEASURES: &str =
    "len is_* contains contains_key starts_with ends_with len_utf8 count_ones leading_zeros trailing_zeros";
const NUMERIC: &str = "min max abs pow powi sqrt wrapping_* saturating_* rem_euclid to_ascii_*";
const TEXT_VIEWS: &str = "as_str trim*";
const SLICE_VIEWS: &str = "as_bytes as_slice";
const BORROWING_ITERATORS: &str = "iter iter_mut chars char_indices bytes lines split splitn rsplit split_whitespace keys values values_mut windows chunks chunks_exact";
const ADAPTERS: &str = "map filter filter_map flat_map flatten enumerate zip chain rev skip take skip_while take_while map_while step_by copied cloned inspect scan fuse";

/// Methods that use up an iterator and keep nothing of its type.
pub const CONSUMERS: &str = "collect sum product count fold try_fold reduce for_each try_for_each find find_map position any all next nth last min max min_by min_by_key max_by max_by_key unzip partition";

/// Methods that take `&mut self` and return.
pub const MUTATORS: &str = "push push_* pop pop_* insert remove clear truncate extend extend_from_slice append retain resize swap reverse fill copy_from_slice sort sort_* dedup dedup_* write_* set set_* store next";

/// Calls whose result type is the caller's choice.
const POLYMORPHIC: &str = "into try_into parse sum product collect unzip cast as_ as_ref as_mut borrow gen random extract convert deserialize from from_* try_from default with_capacity transmute";

/// Calls that often never return.
pub const DIVERGING: &str =
    "*exit abort* die fail* *fail fatal* *panic panic* bail* throw* raise* unreachable* *error usage resume_unwind";

pub fn is_adapter(method: &str) -> bool {
    listed(ADAPTERS, method) || method == "peekable"
}

/// Whether a method of `Iterator` takes its receiver by value.
pub fn takes_iterator(method: &str) -> bool {
    is_adapter(method) || listed("collect sum product count fold for_each last min* max*", method)
}

pub fn is_polymorphic(function: &str) -> bool {
    listed(POLYMORPHIC, function)
}

pub fn result_kind(receiver: Kind, method: &str) -> Kind {
    match receiver {
        _ if listed(MEASURES, method) => Kind::Scalar,
        Kind::Scalar if listed(NUMERIC, method) => Kind::Scalar,
        Kind::Iterator if method == "count" => Kind::Scalar,
        Kind::Iterator if is_adapter(method) => Kind::Iterator,
        Kind::Text if listed("trim* to_owned clone replace", method) || method.ends_with("case") => Kind::Text,
        _ if listed("as_str to_string", method) => Kind::Text,
        _ if listed(SLICE_VIEWS, method) || method == "to_vec" => Kind::Slice,
        _ if listed(BORROWING_ITERATORS, method) || listed("into_iter drain", method) => Kind::Iterator,
        _ => Kind::Unknown,
    }
}

pub fn effects(method: &str) -> Effects {
    if listed("len is_empty", method) {
        Effects::None
    } else if listed("clone to_string to_owned to_vec into as_*", method)
        || listed(MEASURES, method)
        || listed(NUMERIC, method)
    {
        Effects::Moves
    } else {
        Effects::Any
    }
}

/// Whether the result has no destructor, and nothing that follows borrows from the result itself.
pub fn gives_view(method: &str) -> bool {
    [MEASURES, NUMERIC, TEXT_VIEWS, SLICE_VIEWS, BORROWING_ITERATORS].iter().any(|list| listed(list, method))
}

pub fn borrows_receiver(method: &str) -> bool {
    gives_view(method)
        || listed(MUTATORS, method)
        || listed("get get_* has_* as_* to_* clone eq cmp peek first", method)
}
