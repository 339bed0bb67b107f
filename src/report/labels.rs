//! What a report knows of its input, beyond its numbers.

/// The title and axis labels of a report's figures.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct FigureLabels {
    /// What was compared.
    pub title: String,
    /// The label of the statistic, with its unit.
    pub statistic: String,
    /// The label of the effect, with its unit.
    pub effect: String,
}

impl FigureLabels {
    /// The statistic called `name` also labels the effect axis if there is no `effect`.
    pub(crate) fn new(title: String, name: &str, effect: Option<String>) -> Self {
        let squared = if ["χ²", "F"].contains(&name) { "squared " } else { "" };
        let statistic = format!("{name} ({squared}standard errors)");
        Self { title, effect: effect.unwrap_or_else(|| statistic.clone()), statistic }
    }
}

/// Where a report's features are in the table that was analysed.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FeatureSource {
    /// The index of the column that names the features.
    pub id_column: Option<usize>,
    /// Each feature's first row or, if features are in columns, its column. `None` is every row.
    pub indices: Option<Vec<usize>>,
}
