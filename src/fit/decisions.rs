//! Selection by bits (section III-A), and lists with a stated error rate.

use super::Fit;
use crate::decide;
use crate::error::{Error, Result, require};

/// Which hypothesis a feature's information selects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Verdict {
    /// Δ reaches the threshold in favour of the null.
    Null,
    /// Δ reaches it in favour of the alternative.
    Alternative,
    /// Δ reaches it in favour of neither.
    Undecided,
}

impl Fit {
    /// Selects a hypothesis for each feature whose information is at least `bits` in its favour.
    ///
    /// # Errors
    /// If the threshold is negative or NaN.
    pub fn select(&self, bits: f64) -> Result<Vec<Verdict>> {
        check_threshold(bits)?;
        let verdict = |information: f64| match information {
            _ if information >= bits => Verdict::Null,
            _ if information <= -bits => Verdict::Alternative,
            _ => Verdict::Undecided,
        };
        Ok(self.rows().iter().map(|row| verdict(row.information_bits)).collect())
    }

    /// 2^(−`bits`): the most often that [`select`](Self::select) gives a null feature to the
    /// alternative, if the feature is independent of the others.
    ///
    /// # Errors
    /// If the code is not legal, so that no bound holds, or the threshold is negative or NaN.
    pub fn misleading_evidence_bound(&self, bits: f64) -> Result<f64> {
        self.check_legal("the bound on misleading evidence")?;
        check_threshold(bits)?;
        Ok((-bits).exp2())
    }

    /// Whether each feature is on the longest list with a false discovery rate of at most `fdr`.
    ///
    /// # Errors
    /// As for [`q_values`](Self::q_values), or if `fdr` is outside [0, 1].
    pub fn discoveries(&self, fdr: f64) -> Result<Vec<bool>> {
        within(&self.q_values()?, fdr)
    }

    /// Each feature's e-value 2^(−Δ), whose null mean is 1 if the feature is independent of the
    /// others. It is ∞ beyond 1,024 bits.
    ///
    /// # Errors
    /// If the code is not legal.
    pub fn e_values(&self) -> Result<Vec<f64>> {
        self.check_legal("an e-value")?;
        Ok(self.rows().iter().map(|row| (-row.information_bits).exp2()).collect())
    }

    /// Whether the e-BH procedure of Wang and Ramdas (2022) lists each feature.
    ///
    /// Its false discovery rate is at most `fdr` for any number of features and whatever the
    /// effects are, provided that each null feature is independent of all the others. It finds
    /// less than [`discoveries`](Self::discoveries).
    ///
    /// # Errors
    /// If the code is not legal, or `fdr` is outside [0, 1].
    pub fn e_bh(&self, fdr: f64) -> Result<Vec<bool>> {
        self.check_legal("an e-value")?;
        within(&decide::e_bh(self.rows(), self.coded.unseen), fdr)
    }

    fn check_legal(&self, request: &'static str) -> Result<()> {
        let reason = "each feature had a say in its own code; use the averaged code, or an exact one that leaves the feature wholly out";
        self.coded.is_legal.then_some(()).ok_or(Error::NotOffered { request, reason })
    }
}

fn check_threshold(bits: f64) -> Result<()> {
    require(bits >= 0.0, "the threshold in bits", bits, "at least 0")
}

fn within(rates: &[f64], fdr: f64) -> Result<Vec<bool>> {
    decide::check_rate(fdr)?;
    Ok(rates.iter().map(|&rate| rate <= fdr).collect())
}
