//! Each code over N, and the exact codes by their O(N²) definition: a refit per feature.

mod common;

use common::panels::standard;
use common::simulate::ALL_CODES;
use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use mdl_fdr::{Code, Coder};

fn over(c: &mut Criterion, name: &str, coder: &Coder, sizes: &[usize]) {
    let mut group = c.benchmark_group(name);
    for &size in sizes {
        let panel = standard(size);
        group.throughput(Throughput::Elements(size as u64));
        group.bench_function(BenchmarkId::from_parameter(size), |b| b.iter(|| panel.fit(coder)));
    }
}

fn codes(c: &mut Criterion) {
    for code in ALL_CODES {
        over(c, &code.to_string(), &Coder::new(code), &[20, 200, 1000, 10_000, 100_000, 1_000_000]);
    }
    for code in [Code::Exact, Code::ExactMixture] {
        over(c, &format!("plain {code}"), &Coder::new(code).plain(), &[20, 200]);
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10);
    targets = codes
}
criterion_main!(benches);
