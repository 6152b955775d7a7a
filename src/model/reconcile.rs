//! Makes one picture of several inputs, or refuses them because they show two clusters.

use std::collections::{BTreeMap, BTreeSet};

use super::coverage::Gap;
use super::objects::ObjectRef;
use super::snapshot::Snapshot;
use super::source::{ClusterMark, InputId};
use super::store::Relation;

#[derive(Debug, thiserror::Error)]
#[error("{one} and {other} are from two clusters ({proof}); diagnose each by itself")]
pub struct TwoClusters {
    one: String,
    other: String,
    proof: String,
}

pub fn reconcile(snapshot: &mut Snapshot) -> Result<(), TwoClusters> {
    if let Some((inputs, proof)) = differing_marks(snapshot).or_else(|| coexisting_namesakes(snapshot)) {
        let [one, other] = inputs.map(|input| snapshot.inputs[input.0].name.clone());
        return Err(TwoClusters { one, other, proof });
    }
    drop_what_has_gone(snapshot);
    Ok(())
}

fn differing_marks(snapshot: &Snapshot) -> Option<([InputId; 2], String)> {
    let inputs = snapshot.inputs.iter().enumerate();
    let mut seen: Vec<(InputId, &ClusterMark)> = Vec::new();
    for (input, mark) in inputs.flat_map(|(index, input)| input.cluster.iter().map(move |it| (InputId(index), it))) {
        if let Some((earlier, _)) = seen.iter().find(|(_, known)| known.contradicts(mark)) {
            let proof = match mark {
                ClusterMark::ClusterId(_) => "their cluster IDs differ",
                ClusterMark::KubeSystemUid(_) => "the UIDs of kube-system differ",
            };
            return Some(([*earlier, input], proof.to_owned()));
        }
        if seen.iter().all(|(_, known)| *known != mark) {
            seen.push((input, mark));
        }
    }
    None
}

/// Most dumps do not say which cluster they are from, but none holds two objects of one name at once.
fn coexisting_namesakes(snapshot: &Snapshot) -> Option<([InputId; 2], String)> {
    let marks = |input: InputId| &snapshot.inputs[input.0].cluster;
    let mut coexisting = snapshot.objects.duplicates().iter().filter(|it| it.relation == Relation::Coexisting);
    let proof = coexisting.find(|it| !marks(it.kept).iter().any(|mark| marks(it.dropped).contains(mark)))?;
    Some(([proof.dropped, proof.kept], format!("each had its own {} at the same time", proof.object)))
}

/// Of two dumps of one namespace, the older has objects that were deleted since, such as a pod that was replaced.
fn drop_what_has_gone(snapshot: &mut Snapshot) {
    let duplicates = snapshot.objects.duplicates().iter();
    let overtaken: BTreeSet<_> =
        duplicates.filter(|it| it.relation == Relation::Newer).map(|it| (it.dropped, it.kept)).collect();
    let overtaken: Vec<_> = overtaken.iter().filter(|(older, newer)| !overtaken.contains(&(*newer, *older))).collect();
    if overtaken.is_empty() {
        return;
    }
    let contents = contents(snapshot);
    let mut gone = BTreeSet::new();
    for (older, newer) in overtaken {
        let (before, after) = (&contents[older], &contents[newer]);
        let listed: BTreeSet<_> = after.iter().map(|it| (&it.kind, &it.namespace)).collect();
        // A file of one kind may hold a single object that was asked for by name.
        let is_dump = listed.iter().map(|(kind, _)| kind).collect::<BTreeSet<_>>().len() > 1;
        let was_listed = |it: &&ObjectRef| !it.namespace.is_empty() && listed.contains(&(&it.kind, &it.namespace));
        let lacking: Vec<_> = before.difference(after).filter(was_listed).map(|it| (*older, it.clone())).collect();
        if is_dump && !lacking.is_empty() {
            let [older, newer] = [older, newer].map(|input| &snapshot.inputs[input.0].name);
            let what = format!("{} of the objects in {older}", lacking.len());
            snapshot.coverage.mark_unchecked(what, format!("{newer} is newer, and lacks them"), Gap::Unavailable);
            gone.extend(lacking);
        }
    }
    snapshot.objects.remove_if(|object, metadata| gone.contains(&(metadata.source.input, object)));
}

/// The objects that each input has a copy of.
fn contents(snapshot: &Snapshot) -> BTreeMap<InputId, BTreeSet<ObjectRef>> {
    let kept = snapshot.objects.references().map(|(object, metadata)| (metadata.source.input, object));
    let duplicates = snapshot.objects.duplicates().iter();
    let merged = duplicates.flat_map(|it| [it.kept, it.dropped].map(|input| (input, it.object.clone())));
    let mut contents: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for (input, object) in kept.chain(merged) {
        contents.entry(input).or_default().insert(object);
    }
    contents
}
