//! Reads the compiler's command line, the only place that names all enabled features.

use mutandis_rules::catalogue::OPERATORS;
use proc_macro2::TokenStream;
use quote::quote;

/// Expands to `(&[features], Option<target>, &[(operator, family)])`.
pub fn expand() -> TokenStream {
    let arguments: Vec<String> = std::env::args_os()
        .map(|argument| argument.to_string_lossy().into_owned())
        .flat_map(|argument| match argument.strip_prefix('@').map(std::fs::read_to_string) {
            Some(Ok(file)) => file.lines().map(String::from).collect(),
            _ => vec![argument],
        })
        .collect();
    let values = |flag: &'static str| arguments.windows(2).filter(move |pair| pair[0] == flag).map(|pair| &pair[1]);
    let features = values("--cfg").filter_map(|cfg| cfg.strip_prefix("feature=\"")?.strip_suffix('"'));
    let target = match values("--target").next() {
        Some(target) => quote!(::core::option::Option::Some(#target)),
        None => quote!(::core::option::Option::None),
    };
    let operators = OPERATORS.iter().map(|(_, name, family)| quote!((#name, #family)));
    quote!((&[#(#features),*], #target, &[#(#operators),*]))
}
