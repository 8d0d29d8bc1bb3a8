//! Compiles our side of the CaDiCaL and Kissat bindings, against the headers in their crates.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// A package that depends on the pinned crates and nothing else, so that Cargo can resolve it offline.
const PROBE_MANIFEST: &str = r#"
package = { name = "probe", edition = "2024" }
lib = { path = "lib.rs" }
dependencies = { cadical = "=0.1.16", pindakaas-kissat = "=0.2.4" }
workspace = {}
"#;

fn main() {
    let mut cadical = configure_shim("src/builtin/cadical_shim.cpp");
    cadical.cpp(true).std("c++17");
    // The layout of CaDiCaL's structures depends on these, which the crate builds it with.
    for name in ["NBUILD", "NDEBUG", "NTRACING", "NUNLOCKED", "QUIET"] {
        cadical.define(name, None);
    }
    // The C++ standard library must also match the crate's.
    if cadical.get_compiler().is_like_clang() {
        cadical.cpp_set_stdlib("c++");
    }
    cadical.include(find_crate_directory("cadical", "TOUGHNUT_CADICAL_CRATE").join("cadical/src"));
    cadical.compile("cadical_shim");

    let mut kissat = configure_shim("src/builtin/kissat_shim.c");
    // The layout of Kissat's structures depends on these, which must match its crate's.
    kissat.define("QUIET", None);
    if env::var("PROFILE").as_deref() != Ok("debug") {
        kissat.define("NDEBUG", None);
    }
    kissat.include(
        find_crate_directory("pindakaas-kissat", "TOUGHNUT_KISSAT_CRATE").join("vendor/kissat"),
    );
    kissat.compile("kissat_shim");
}

fn configure_shim(file: &str) -> cc::Build {
    println!("cargo::rerun-if-changed={file}");
    let mut build = cc::Build::new();
    build.warnings(false).opt_level(2).file(file);
    build
}

/// Returns a crate's source directory. The environment `variable` overrides Cargo's metadata.
fn find_crate_directory(name: &str, variable: &str) -> PathBuf {
    println!("cargo::rerun-if-env-changed={variable}");
    let directory = env::var_os(variable).map_or_else(
        || query_cargo_metadata(name),
        |directory| Ok(directory.into()),
    );
    directory.unwrap_or_else(|error| {
        panic!(
            "cannot find the source of the crate {name}; set {variable} to its directory: {error}"
        )
    })
}

/// The crate does not export its path, but Cargo knows it, whether it is cached or vendored.
fn query_cargo_metadata(name: &str) -> Result<PathBuf, Box<dyn Error>> {
    let manifest = Path::new(&env::var("OUT_DIR")?).join("Cargo.toml");
    fs::write(&manifest, PROBE_MANIFEST)?;
    let output = Command::new(env::var("CARGO")?)
        .args(["metadata", "--format-version=1", "--offline"])
        .args(["--filter-platform", &env::var("HOST")?, "--manifest-path"])
        .arg(&manifest)
        .output()?;
    let metadata: serde_json::Value = serde_json::from_slice(&output.stdout)
        .map_err(|_| String::from_utf8_lossy(&output.stderr))?;
    let mut packages = metadata["packages"].as_array().into_iter().flatten();
    let manifest = packages
        .find(|package| package["name"] == name)
        .and_then(|package| package["manifest_path"].as_str())
        .ok_or("Cargo does not list it")?;
    Ok(Path::new(manifest).with_file_name(""))
}
