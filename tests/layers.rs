//! Imports form no cycle: among the top-level modules, or among the files of those listed.

use std::collections::BTreeMap;
use std::path::Path;

/// Each may use only those before it.
const LAYERS: [&str; 19] = [
    "numeric",
    "strings",
    "reason",
    "input",
    "error",
    "progress",
    "family",
    "statistics",
    "likelihood",
    "search",
    "code",
    "decide",
    "fit",
    "coder",
    "reduce",
    "report",
    "plot",
    "table",
    "analysis",
];

/// The code under a path, without its comments.
fn code(path: &Path) -> String {
    if path.is_dir() {
        return path.read_dir().unwrap().map(|entry| code(&entry.unwrap().path())).collect();
    }
    let text = std::fs::read_to_string(path).unwrap();
    text.lines().filter(|line| !line.trim_start().starts_with("//")).collect()
}

#[test]
fn each_module_uses_only_those_before_it() {
    for entry in Path::new(env!("CARGO_MANIFEST_DIR")).join("src").read_dir().unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap();
        if ["lib", "bin"].contains(&name) {
            continue;
        }
        let layer =
            LAYERS.iter().position(|&layer| layer == name).expect("a module without a layer");
        // A name taken from the crate's root would hide its module, and so fails too.
        for rest in code(&path).split("crate::").skip(1) {
            let used = rest.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap();
            assert!(LAYERS[..=layer].contains(&used), "{name} uses crate::{used}");
        }
    }
}

/// Each Rust file under `directory` by its stem, with the stems that its paths name.
fn collect_imports(directory: &Path, imports: &mut BTreeMap<String, Vec<String>>) {
    for path in directory.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let stem = path.file_stem().unwrap().to_str().unwrap();
        if path.is_dir() {
            collect_imports(&path, imports);
        } else if stem != "mod" {
            let text = code(&path);
            let paths = text.split("super::").skip(1).chain(text.split("crate::").skip(1));
            let segments = paths.flat_map(|rest| {
                rest.split(|c: char| !c.is_alphanumeric() && !"_:".contains(c))
                    .next()
                    .unwrap()
                    .split("::")
            });
            imports.insert(stem.into(), segments.map(String::from).collect());
        }
    }
}

#[test]
fn files_of_a_module_do_not_import_each_other() {
    for module in
        ["src/table", "src/analysis", "src/reduce/linear", "src/bin/mdl-fdr", "python/src"]
    {
        let mut imports = BTreeMap::new();
        collect_imports(&Path::new(env!("CARGO_MANIFEST_DIR")).join(module), &mut imports);
        // Removing the files that import no remaining one empties an acyclic graph.
        while let Some(leaf) =
            imports.iter().find(|(_, used)| !used.iter().any(|it| imports.contains_key(it)))
        {
            imports.remove(&leaf.0.clone());
        }
        assert!(imports.is_empty(), "a cycle in {module} among {:?}", imports.keys());
    }
}
