//! The names of the operators and their families. They are stable: users write them.

macro_rules! catalogue {
    ($($family:literal { $($Operator:ident = $name:literal),* })*) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub enum Operator {
            $($($Operator,)*)*
        }

        /// Each operator with its name and its family's name.
        pub const OPERATORS: &[(Operator, &str, &str)] = &[$($((Operator::$Operator, $name, $family),)*)*];
    };
}

catalogue! {
    "comparison" { Boundary = "boundary", Ordering = "ordering", Equality = "equality" }
    "arithmetic" { Arithmetic = "binary_arithmetic", AssignArithmetic = "assign_arithmetic", Negation = "negation" }
    "bitwise" { Bitwise = "binary_bitwise", AssignBitwise = "assign_bitwise", Shift = "shift" }
    "logic" { Connective = "connective", Operand = "operand", Not = "inversion", Condition = "condition", Guard = "guard" }
    "literal" { Integer = "integer", Float = "float", Boolean = "boolean", Character = "character", String = "string" }
    "statement" { Call = "call", Assignment = "assignment" }
    "value" { Body = "body", EarlyReturn = "early_return", Some = "some" }
    "flow" { Arm = "arm", Jump = "jump", Range = "range" }
    "data" { Field = "field", Element = "element" }
    "method" { Opposite = "opposite", Removal = "removal" }
}

impl Operator {
    pub fn named(wanted: &str) -> Option<Self> {
        OPERATORS.iter().find(|&&(_, name, _)| name == wanted).map(|&(operator, ..)| operator)
    }

    pub fn family(self) -> &'static str {
        OPERATORS[self as usize].2
    }

    pub fn name(self) -> &'static str {
        OPERATORS[self as usize].1
    }
}
