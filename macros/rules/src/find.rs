//! Searches a function for what the rules match.

use std::path::Path;

use proc_macro2::{Span, TokenStream};
use quote::quote_spanned;
use syn::{Block, Expr, ExprLit, FnArg, Lit, Signature};

use crate::code::tree::{self, Part, Role};
use crate::code::{self, Bindings, Origins, Pattern, Template};
use crate::edit::{Edge, Edit, Extent};
use crate::rule::{Action, Rule, Rules};
use crate::text;

/// The bytes of code that the mutants of one function may copy. Each holds a copy of its statement,
/// and the compiler's time can grow with the square of a function's size.
pub const MOST_COPIED: usize = 512 << 10;

/// The macros that take a format string, after any destination.
const FORMATTING: [&str; 4] = ["format", "format_args", "write", "writeln"];
const LISTING: [&str; 2] = ["vec", "concat"];

pub struct Function<'a> {
    /// Absolute.
    pub file: &'a Path,
    pub signature: &'a Signature,
    pub body: &'a Block,
}

pub struct Mutation<'r> {
    pub rule: &'r Rule,
    pub edit: Edit,
    /// The expression that `tokens` take the place of.
    pub extent: Extent,
    pub tokens: TokenStream,
    pub advice: Option<String>,
}

/// Code that is not to be mutated.
pub struct Skip<'r> {
    pub rule: &'r Rule,
    pub whole: Extent,
    /// Without the receiver, if the pattern has a hole for that.
    pub extent: Extent,
}

#[derive(Default)]
pub struct Findings<'r> {
    pub mutations: Vec<Mutation<'r>>,
    pub skips: Vec<Skip<'r>>,
    /// Where the search gave up, if the matches grew past [`MOST_COPIED`].
    pub too_long: Option<Span>,
}

/// What a built-in rule makes of an expression.
pub struct Change<'r> {
    pub rule: &'r Rule,
    pub edit: Edit,
    /// The function or method that it calls in the end.
    pub callee: &'r str,
}

struct Search<'r, 'a> {
    rules: &'r Rules,
    file: &'a Path,
    origins: Origins,
    copied: usize,
    findings: Findings<'r>,
}

impl Rules {
    pub fn find(&self, Function { file, signature, body }: Function) -> Findings<'_> {
        let mut search =
            Search { rules: self, file, origins: Origins::default(), copied: 0, findings: Findings::default() };
        if !self.rules.is_empty() {
            for input in &signature.inputs {
                if let FnArg::Typed(typed) = input {
                    search.origins.declare(&typed.pat, Some(&typed.ty), None);
                }
            }
            search.all(tree::statements(body));
        }
        search.findings
    }

    /// The changes to this very expression.
    pub fn changes(&self, expression: &Expr) -> Vec<Change<'_>> {
        let changes = self.matching(expression).into_iter().filter_map(|(rule, found)| {
            let Action::Code(pattern, _, Some(template)) = &rule.action else { return None };
            let text = template.fill(&found, pattern.head(), Default::default()).text;
            Some(Change { rule, edit: code::edit(expression, &text)?, callee: template.callee() })
        });
        changes.collect()
    }

    fn matching<'e>(&self, expression: &'e Expr) -> Vec<(&Rule, Bindings<'_, 'e>)> {
        let mut matching = Vec::new();
        for rule in self.headed_by(&tree::head(expression).unwrap_or_default()) {
            let mut found = Bindings::default();
            if matches!(&rule.action, Action::Code(pattern, ..) if pattern.matches(expression, &mut found)) {
                matching.push((rule, found));
            }
        }
        matching
    }
}

impl<'r> Search<'r, '_> {
    /// A loop, since chains of operators can be thousands long.
    fn all(&mut self, mut pending: Vec<Part>) {
        pending.reverse();
        while let Some(part) = pending.pop().filter(|_| self.findings.too_long.is_none()) {
            match part {
                Part::Expression(expression, role) => pending.extend(self.visit(expression, role).into_iter().rev()),
                Part::Macro(call) => {
                    let role = call.semi_token.map_or(Role::FREE, |end| Role::Statement(end.span));
                    self.visit(&Expr::Macro(syn::ExprMacro { attrs: Vec::new(), mac: call.mac.clone() }), role);
                }
                Part::Binding(pattern, value) if self.rules.has_guards => self.origins.declare(pattern, None, value),
                Part::Binding(..) => {}
            }
        }
    }

    /// Returns the parts that are left to search.
    fn visit<'e>(&mut self, expression: &'e Expr, role: Role) -> Vec<Part<'e>> {
        let mut matching = self.rules.matching(expression);
        matching.retain(|(rule, found)| {
            matches!(&rule.action, Action::Code(_, guards, _) if guards.iter().all(|guard| guard.holds(found, role, &self.origins)))
                && self.rules.applies(rule, self.file, || Extent::of(expression).start().point())
        });
        for &(rule, _) in &matching {
            if let Action::Code(pattern, _, None) = &rule.action {
                return self.skip(rule, pattern, expression);
            }
        }
        for (rule, found) in &matching {
            if let Action::Code(pattern, _, Some(template)) = &rule.action {
                let mutation = self.mutation(rule, (pattern, template), found, expression, role);
                self.findings.mutations.extend(mutation);
            }
        }
        match expression {
            Expr::Lit(ExprLit { lit: Lit::Str(literal), .. }) => self.string(literal, matches!(role, Role::Format)),
            Expr::Macro(call) => self.arguments(&call.mac),
            Expr::MethodCall(call) if self.rules.has_guards => self.origins.note(call),
            _ => {}
        }
        tree::parts(expression)
    }

    /// The chain before a skipped method call is still mutated.
    fn skip<'e>(&mut self, rule: &'r Rule, pattern: &Pattern, expression: &'e Expr) -> Vec<Part<'e>> {
        let whole = Extent::of(expression);
        let (mut extent, mut receiver) = (whole, expression);
        let Some(links) = pattern.links_to_hole() else {
            self.findings.skips.push(Skip { rule, whole, extent });
            return Vec::new();
        };
        for _ in 0..links {
            receiver = tree::without_parentheses(receiver);
            if let Expr::MethodCall(call) = receiver {
                extent.first = call.dot_token.span;
            }
            receiver = tree::operands(receiver)[0];
        }
        self.findings.skips.push(Skip { rule, whole, extent });
        vec![Part::Expression(receiver, Role::Receiver)]
    }

    fn spend(&mut self, bytes: usize, at: Span) -> Option<()> {
        self.copied += bytes;
        self.findings.too_long = self.findings.too_long.or((self.copied > MOST_COPIED).then_some(at));
        self.findings.too_long.is_none().then_some(())
    }

    fn mutation(
        &mut self,
        rule: &'r Rule,
        (pattern, template): (&Pattern, &Template),
        found: &Bindings,
        expression: &Expr,
        role: Role,
    ) -> Option<Mutation<'r>> {
        let (extent, filled) = (Extent::of(expression), template.fill(found, pattern.head(), role.needs()));
        self.spend(filled.text.len(), extent.first)?;
        let is_idle = filled.text == "()" || template.only_value(found).is_some_and(tree::is_place);
        let (edit, tokens) = match role {
            // As a statement, a variable alone would be moved.
            Role::Statement(semicolon) if is_idle => {
                (Edit::whole(Extent::of_tokens(expression).to(semicolon), ""), quote_spanned!(extent.last=> ()))
            }
            _ => (code::edit(expression, &filled.text)?, filled.tokens(tree::anchor(expression))?),
        };
        let spelled = |values: &[std::borrow::Cow<Expr>]| values.iter().map(code::spell).collect::<Vec<_>>().join(", ");
        let advice = rule.advise(found.holes.iter().map(|(name, values)| (*name, spelled(values))));
        Some(Mutation { rule, edit, extent, tokens, advice })
    }

    /// What another macro does with its arguments is unknown, unless a rule says that they are expressions.
    fn arguments(&mut self, call: &syn::Macro) {
        let name = tree::last_name(&call.path);
        let formats = FORMATTING.contains(&&*name);
        if !formats && !LISTING.contains(&&*name) && !self.rules.macros.contains(&name) {
            return;
        }
        let (arguments, template) = (tree::arguments(call).unwrap_or_default(), usize::from(name.starts_with("write")));
        let parts = arguments.iter().enumerate().map(|(place, argument)| match argument {
            Expr::Assign(named) if formats => Part::Expression(&named.right, Role::FREE),
            _ => Part::Expression(
                argument,
                if formats && place == template || name == "concat" { Role::Format } else { Role::FREE },
            ),
        });
        self.all(parts.collect());
    }

    fn string(&mut self, literal: &syn::LitStr, is_format: bool) {
        if self.rules.dialects.is_empty() {
            return;
        }
        let (span, spelling) = (literal.span(), literal.token().to_string());
        let start = Edge::Before(span).point();
        let applies = |rule: &Rule| self.rules.applies(rule, self.file, || start);
        for region in text::regions(self.rules, &spelling, is_format, &applies) {
            let edited = [&spelling[..region.range.start], &region.text, &spelling[region.range.end..]].concat();
            let Some(()) = self.spend(edited.len(), span) else { return };
            let Ok(mut token) = edited.parse::<proc_macro2::Literal>() else { continue };
            token.set_span(span);
            let [from, to] =
                [region.range.start, region.range.end].map(|offset| Edge::At(start.past(&spelling[..offset])));
            self.findings.mutations.push(Mutation {
                rule: region.rule,
                edit: Edit::within(span.into()).splice(from, to, region.text),
                extent: span.into(),
                tokens: quote::quote!(#token),
                advice: region.advice,
            });
        }
    }
}
