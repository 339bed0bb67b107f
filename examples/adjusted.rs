//! The leukaemia genes again, adjusted for how bright each array is overall.
//! Data: Golub et al. (1999).

use mdl_fdr::Coder;
use mdl_fdr::reduce::LinearModel;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut file = csv::Reader::from_reader(&include_bytes!("../data/golub_expression.csv")[..]);
    let (genes, expression): (Vec<String>, Vec<Vec<f64>>) =
        file.deserialize::<(String, Vec<f64>)>().collect::<Result<_, _>>()?;

    let mean = |array: usize| expression.iter().map(|gene| gene[array]).sum::<f64>() / 59.0;
    let model = LinearModel::new()
        .labels("leukaemia", (0..38).map(|array| Some(if array < 27 { "ALL" } else { "AML" })))
        .numbers("brightness", (0..38).map(mean))
        .compare("leukaemia", "AML", "ALL")
        .moderated();
    println!("{:.15}", model.reduce(&expression)?.named(genes)?.report(&Coder::default())?);
    Ok(())
}
