//! Cycles through the values of a setting, and names them as the command line does.

use clap::ValueEnum;

pub fn next<T: ValueEnum + PartialEq>(current: T) -> T {
    let mut from_current =
        T::value_variants().iter().cycle().skip_while(|variant| **variant != current);
    from_current.nth(1).cloned().unwrap_or(current)
}

pub fn name(value: &impl ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}
