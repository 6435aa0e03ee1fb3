//! Places in the source, and mutants as edits to it.

use proc_macro2::Span;
use syn::spanned::Spanned;
use syn::{Attribute, Expr};

/// Lines and columns count from 1, and columns count characters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Point {
    pub line: usize,
    pub column: usize,
}

impl std::fmt::Display for Point {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}:{}", self.line, self.column)
    }
}

impl Point {
    /// Where `text` ends if it starts here.
    pub fn past(self, text: &str) -> Self {
        match text.rsplit_once('\n') {
            Some((_, last)) => Self { line: self.line + text.matches('\n').count(), column: 1 + last.chars().count() },
            None => Self { column: self.column + text.chars().count(), ..self },
        }
    }
}

#[derive(Clone, Copy)]
pub enum Edge {
    Before(Span),
    After(Span),
    /// Inside a token.
    At(Point),
}

impl Edge {
    pub fn point(self) -> Point {
        let span = match self {
            Self::At(point) => return point,
            #[cfg(feature = "span-locations")]
            Self::Before(span) | Self::After(span) if !proc_macro::is_available() => {
                let at = if matches!(self, Self::Before(_)) { span.start() } else { span.end() };
                return Point { line: at.line, column: at.column + 1 };
            }
            Self::Before(span) => span.unwrap(),
            Self::After(span) => span.unwrap().end(),
        };
        Point { line: span.line(), column: span.column() }
    }
}

/// From the first token to the last. Stable Rust cannot join spans.
#[derive(Clone, Copy)]
pub struct Extent {
    pub first: Span,
    pub last: Span,
}

impl From<Span> for Extent {
    fn from(span: Span) -> Self {
        Self { first: span, last: span }
    }
}

impl Extent {
    /// Of an expression that has not been rewritten.
    pub fn of(expression: &Expr) -> Self {
        Self { first: first_span(expression), last: last_span(expression) }
    }

    /// Prints `node`, so it is for small ones.
    pub fn of_tokens(node: &impl quote::ToTokens) -> Self {
        let mut spans = node.to_token_stream().into_iter().map(|tree| tree.span());
        let first = spans.next().unwrap_or_else(Span::call_site);
        Self { first, last: spans.last().unwrap_or(first) }
    }

    pub fn to(self, other: impl Into<Self>) -> Self {
        Self { first: self.first, last: other.into().last }
    }

    pub fn with_attributes(self, attributes: &[Attribute]) -> Self {
        let outer = attributes.first().filter(|attribute| matches!(attribute.style, syn::AttrStyle::Outer));
        Self { first: outer.map_or(self.first, |attribute| attribute.pound_token.span), ..self }
    }

    pub fn start(self) -> Edge {
        Edge::Before(self.first)
    }

    pub fn end(self) -> Edge {
        Edge::After(self.last)
    }

    pub fn points(self) -> (Point, Point) {
        (self.start().point(), self.end().point())
    }
}

/// Changes, in source order, within the piece of code that a reader should be shown.
pub struct Edit {
    pub within: Extent,
    pub splices: Vec<(Edge, Edge, String)>,
}

impl Edit {
    pub fn within(extent: Extent) -> Self {
        Self { within: extent, splices: Vec::new() }
    }

    pub fn whole(extent: Extent, text: impl Into<String>) -> Self {
        Self::within(extent).replace(extent, text)
    }

    pub fn splice(mut self, from: Edge, to: Edge, text: impl Into<String>) -> Self {
        self.splices.push((from, to, text.into()));
        self
    }

    pub fn replace(self, part: impl Into<Extent>, text: impl Into<String>) -> Self {
        let part = part.into();
        self.splice(part.start(), part.end(), text)
    }

    pub fn insert(self, at: Edge, text: impl Into<String>) -> Self {
        self.splice(at, at, text)
    }

    pub fn insert_if(self, needed: bool, at: Edge, text: &str) -> Self {
        if needed { self.insert(at, text) } else { self }
    }

    pub fn parenthesize_if(self, needed: bool, part: Extent) -> Self {
        self.insert_if(needed, part.start(), "(").insert_if(needed, part.end(), ")")
    }
}

fn first_span(mut expression: &Expr) -> Span {
    use Expr::*;
    let label_or = |label: &Option<syn::Label>, span| label.as_ref().map_or(span, |label| label.name.apostrophe);
    loop {
        expression = match expression {
            Assign(e) => &e.left,
            Await(e) => &e.base,
            Binary(e) => &e.left,
            Call(e) => &e.func,
            Cast(e) => &e.expr,
            Field(e) => &e.base,
            Index(e) => &e.expr,
            MethodCall(e) => &e.receiver,
            Range(syn::ExprRange { start: Some(start), .. }) => start,
            Try(e) => &e.expr,
            Array(e) => return e.bracket_token.span.open(),
            Block(e) => return label_or(&e.label, e.block.brace_token.span.open()),
            Break(e) => return e.break_token.span,
            ForLoop(e) => return label_or(&e.label, e.for_token.span),
            Group(e) => return e.group_token.span,
            If(e) => return e.if_token.span,
            Lit(e) => return e.lit.span(),
            Loop(e) => return label_or(&e.label, e.loop_token.span),
            Macro(e) => return Extent::of_tokens(&e.mac.path).first,
            Match(e) => return e.match_token.span,
            Paren(e) => return e.paren_token.span.open(),
            Path(e) if e.qself.is_none() => return Extent::of_tokens(&e.path).first,
            Reference(e) => return e.and_token.span,
            Return(e) => return e.return_token.span,
            Struct(e) if e.qself.is_none() => return Extent::of_tokens(&e.path).first,
            Tuple(e) => return e.paren_token.span.open(),
            Unary(e) => return e.op.span(),
            While(e) => return label_or(&e.label, e.while_token.span),
            other => return Extent::of_tokens(other).first,
        }
    }
}

fn last_span(mut expression: &Expr) -> Span {
    use Expr::*;
    loop {
        expression = match expression {
            Assign(e) => &e.right,
            Binary(e) => &e.right,
            Break(syn::ExprBreak { expr: Some(value), .. }) | Return(syn::ExprReturn { expr: Some(value), .. }) => {
                value
            }
            Closure(e) => &e.body,
            If(syn::ExprIf { else_branch: Some((_, otherwise)), .. }) => otherwise,
            Let(e) => &e.expr,
            Range(syn::ExprRange { end: Some(end), .. }) => end,
            Reference(e) => &e.expr,
            Unary(e) => &e.expr,
            Await(e) => return e.await_token.span,
            Block(e) => return e.block.brace_token.span.close(),
            Call(e) => return e.paren_token.span.close(),
            Cast(e) => return Extent::of_tokens(&e.ty).last,
            Field(e) => return e.member.span(),
            ForLoop(e) => return e.body.brace_token.span.close(),
            If(e) => return e.then_branch.brace_token.span.close(),
            Index(e) => return e.bracket_token.span.close(),
            Loop(e) => return e.body.brace_token.span.close(),
            Match(e) => return e.brace_token.span.close(),
            MethodCall(e) => return e.paren_token.span.close(),
            Paren(e) => return e.paren_token.span.close(),
            Struct(e) => return e.brace_token.span.close(),
            Try(e) => return e.question_token.span,
            Tuple(e) => return e.paren_token.span.close(),
            While(e) => return e.body.brace_token.span.close(),
            other => return Extent::of_tokens(other).last,
        }
    }
}
