//! A family of one's own needs only a density, and gets every code.

use mdl_fdr::{Code, Coder, Family};

/// Hours to failure of a part whose mean life is 100 · e^θ hours.
#[derive(Clone)]
struct Lifetime;

impl Family for Lifetime {
    fn ln_density(&self, hours: f64, theta: f64) -> f64 {
        let ln_mean = 100.0_f64.ln() + theta;
        -ln_mean - hours * (-ln_mean).exp()
    }

    fn admits(&self, hours: f64) -> bool {
        hours > 0.0
    }
}

fn main() -> mdl_fdr::Result<()> {
    let hours = [92.0, 31.0, 170.0, 64.0, 118.0, 45.0, 230.0, 1400.0, 2100.0, 950.0];
    println!("{:<32}{}", "LFDR at these hours:", hours.map(|hours| format!("{hours:>6}")).concat());
    for code in [
        Code::Approximate,
        Code::Exact,
        Code::ApproximateMixture,
        Code::ExactMixture,
        Code::Averaged,
    ] {
        let fit = Coder::new(code).fit(&hours, &Lifetime)?;
        let lfdrs: String = fit.rows().iter().map(|row| format!("{:>6.2}", row.lfdr)).collect();
        println!("{code:<22}θ = {:<6.2}{lfdrs}", fit.theta());
    }
    Ok(())
}
