//! No crate has an import cycle, and the layers of `linmodel` use only those below them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use syn::visit::{self, Visit};
use syn::{Item, UseTree};

const LAYERS: &str = "error linalg data metrics solver objective fit noise selection estimator \
                      linear least_squares boost rank remote";

/// A path from the root of a crate.
type Route = Vec<String>;

#[derive(Default)]
struct Module {
    /// Every path that it mentions, as written.
    paths: Vec<Route>,
    /// What each imported name stands for, as written.
    imports: BTreeMap<String, Route>,
}

impl Module {
    fn import(&mut self, mut prefix: Route, tree: &UseTree) {
        let (name, alias) = match tree {
            UseTree::Path(path) => {
                prefix.push(path.ident.to_string());
                return self.import(prefix, &path.tree);
            }
            UseTree::Group(group) => {
                return group.items.iter().for_each(|tree| self.import(prefix.clone(), tree));
            }
            UseTree::Glob(_) => return self.paths.push(prefix),
            UseTree::Name(name) => (&name.ident, &name.ident),
            UseTree::Rename(renamed) => (&renamed.ident, &renamed.rename),
        };
        prefix.push(name.to_string());
        self.imports.insert(alias.to_string(), prefix.clone());
        self.paths.push(prefix);
    }
}

impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.import(Route::new(), &item.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        if path.segments.len() > 1 {
            self.paths.push(path.segments.iter().map(|part| part.ident.to_string()).collect());
        }
        visit::visit_path(self, path);
    }

    /// Inline modules are tests, which may use anything.
    fn visit_item_mod(&mut self, _: &syn::ItemMod) {}
}

#[derive(Default)]
struct Crate(BTreeMap<Route, Module>);

impl Crate {
    fn read(&mut self, route: Route, file: &Path, folder: &Path) {
        let syntax = syn::parse_file(&fs::read_to_string(file).unwrap())
            .unwrap_or_else(|error| panic!("{}: {error}", file.display()));
        for item in &syntax.items {
            if let Item::Mod(child @ syn::ItemMod { content: None, .. }) = item
                && child.ident != "tests"
            {
                let folder = folder.join(child.ident.to_string());
                let file = Some(folder.with_extension("rs")).filter(|file| file.exists());
                let route = [route.clone(), vec![child.ident.to_string()]].concat();
                self.read(route, &file.unwrap_or(folder.join("mod.rs")), &folder);
            }
        }
        self.0.entry(route).or_default().visit_file(&syntax);
    }

    /// The module that defines what `path` names in the module `here`, through any re-exports.
    fn home(&self, mut here: Route, path: &[String]) -> Route {
        for (index, name) in path.iter().enumerate() {
            let child = [here.clone(), vec![name.clone()]].concat();
            match (name.as_str(), self.0[&here].imports.get(name)) {
                ("crate", _) => here.clear(),
                ("super", _) => drop(here.pop()),
                ("self", _) => {}
                _ if self.0.contains_key(&child) => here = child,
                (_, Some(import)) if index > 0 && import[0] != *name => {
                    return self.home(here, import);
                }
                _ => break,
            }
        }
        here
    }

    /// Each module with a sibling that it, or a module inside it, uses.
    fn uses(&self) -> BTreeSet<(Route, Route)> {
        let mut uses = BTreeSet::new();
        for (user, module) in &self.0 {
            for home in module.paths.iter().map(|path| self.home(user.clone(), path)) {
                if let Some(fork) = user.iter().zip(&home).position(|(a, b)| a != b) {
                    uses.insert((user[..=fork].to_vec(), home[..=fork].to_vec()));
                }
            }
        }
        uses
    }
}

fn uses_in(root: &str) -> BTreeSet<(Route, Route)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(root);
    let mut modules = Crate::default();
    modules.read(Route::new(), &root, root.parent().unwrap());
    modules.uses()
}

/// Peels off modules that use nothing or that nothing uses, which leaves those on cycles.
fn cycles(mut uses: BTreeSet<(Route, Route)>) -> Vec<String> {
    loop {
        let (users, used): (BTreeSet<_>, BTreeSet<_>) = uses.iter().cloned().unzip();
        if users == used {
            return uses
                .iter()
                .map(|(a, b)| format!("{} -> {}", a.join("::"), b.join("::")))
                .collect();
        }
        uses.retain(|(from, to)| used.contains(from) && users.contains(to));
    }
}

#[test]
fn no_crate_has_an_import_cycle() {
    let libraries = ["alpha-loss", "alphaloss", "datasets", "linmodel", "python", "report"];
    let programs = ["crates/alphaloss/src/bin/alphaloss", "xtask/src", "xtask/reproduce/src"];
    let roots = (libraries.map(|name| format!("crates/{name}/src/lib.rs")).into_iter())
        .chain(programs.map(|folder| format!("{folder}/main.rs")));
    let found: BTreeMap<_, _> = roots.map(|root| (root.clone(), cycles(uses_in(&root)))).collect();
    assert!(found.values().all(Vec::is_empty), "{found:#?}");
}

#[test]
fn a_cycle_is_found() {
    let uses = [("a", "b"), ("b", "c"), ("c", "b"), ("c", "d")];
    let uses = uses.map(|(from, to)| (vec![from.into()], vec![to.into()]));
    assert_eq!(cycles(uses.into()), ["b -> c", "c -> b"]);
}

#[test]
fn the_layers_of_linmodel_use_only_those_below() {
    let level = |route: &Route| LAYERS.split_whitespace().position(|layer| layer == route[0]);
    let uses = uses_in("crates/linmodel/src/lib.rs");
    assert!(uses.contains(&(vec!["fit".into()], vec!["solver".into()])));
    for (user, used) in uses.iter().filter(|(user, _)| user.len() == 1) {
        assert!(level(used).is_some() && level(user) > level(used), "{user:?} uses {used:?}");
    }
}
