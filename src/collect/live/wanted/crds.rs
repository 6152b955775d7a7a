//! The CRDs that an operator has to do with, and their objects.

use super::Wanted;
use crate::collect::live::read::{CustomResource, Extent, Filter, Read};
use crate::snapshot::Kind;
use crate::snapshot::coverage::Gap;
use crate::snapshot::objects::{ApiDescription, Crd, EXTENSION_OWNER_LABEL, PlanPhase, Resource};
use crate::snapshot::operator::Operator;

/// OpenShift AI's top object, whose embedded Kueue collides with the Kueue operator.
const DATA_SCIENCE_CLUSTER: &str = "DataScienceCluster";
const KUEUE_GROUP: &str = "kueue.x-k8s.io";

/// How much of a CRD's objects to read.
#[derive(Clone, Copy, PartialEq)]
pub enum Interest {
    /// A page of them, and their number.
    Routine,
    /// All of them, since a failure or a waiting upgrade concerns this CRD.
    Close,
}

impl<'a> Wanted<'a> {
    pub(super) fn crds_of(&mut self, operator: &Operator) {
        for definitions in operator.csvs.iter().map(|csv| &csv.spec.customresourcedefinitions) {
            for owned in &definitions.owned {
                self.crd_with_objects(&owned.name, Interest::Routine);
                self.own_objects_if_no_others(owned, &operator.id.namespace);
            }
            definitions.required.iter().for_each(|required| self.add(Read::crd(&required.name)));
        }
        if let Some(plan) = operator.plan {
            for step in plan.status.plan.iter().filter(|step| step.resource.kind == Kind::Crd.name()) {
                match plan.status.phase {
                    PlanPhase::Complete => self.add(Read::crd(&step.resource.name)),
                    _ => self.crd_with_objects(&step.resource.name, Interest::Close),
                }
            }
        }
        if let Some(extension) = operator.extension {
            self.list_some(Kind::Crd, "", Filter::OfExtensions);
            let is_owned = |crd: &&Crd| crd.metadata.label(EXTENSION_OWNER_LABEL) == Some(extension.name());
            self.snapshot.all().filter(is_owned).for_each(|crd| self.objects_of(crd, Interest::Routine));
        }
    }

    pub(super) fn crd_with_objects(&mut self, name: &str, interest: Interest) {
        match self.snapshot.crd(name) {
            Some(crd) => self.objects_of(crd, interest),
            None => self.add(Read::crd(name)),
        }
    }

    pub(super) fn crd_names_in(&mut self, group: &str) -> Vec<&'a str> {
        self.add(Read::CrdNames);
        let names = self.ledger.crd_names.iter().map(String::as_str);
        names.filter(|name| name.split_once('.').is_some_and(|(_, its_group)| its_group == group)).collect()
    }

    pub(super) fn objects_of(&mut self, crd: &Crd, interest: Interest) {
        let Some(readable) = crd.readable_version() else { return };
        let first_page = objects(crd.name(), readable, Extent::FirstPage);
        if interest == Interest::Close && self.ledger.is_part(&first_page) {
            self.add(objects(crd.name(), readable, Extent::Whole));
        }
        let mut lists = vec![first_page];
        // The webhook is called only for a version other than the one that an object is stored in.
        if crd.converts_by_webhook() {
            let others = crd.spec.versions.iter().filter(|version| version.served && version.name != readable);
            lists.extend(others.map(|version| objects(crd.name(), &version.name, Extent::Probe)));
        }
        let broke = lists.iter().filter_map(|list| self.ledger.failure(list)).any(|it| it.gap() == Gap::Broken);
        lists.into_iter().for_each(|list| self.add(list));
        if let Some(service) = crd.conversion_service().filter(|_| broke || interest == Interest::Close) {
            self.behind_service(service);
        }
        if crd.spec.names.kind == DATA_SCIENCE_CLUSTER && !self.snapshot.instances(crd).is_empty() {
            self.list(&[Kind::Subscription], "");
            self.crd_names_in(KUEUE_GROUP).into_iter().for_each(|name| self.add(Read::crd(name)));
        }
    }

    /// The admin of one namespace may read neither the CRD nor others' objects, but the CSV tells where theirs are.
    fn own_objects_if_no_others(&mut self, owned: &ApiDescription, namespace: &str) {
        let everywhere = match self.snapshot.crd(&owned.name) {
            Some(crd) if !crd.is_namespaced() => return,
            Some(crd) => objects(crd.name(), crd.readable_version().unwrap_or_default(), Extent::FirstPage),
            None => Read::crd(&owned.name),
        };
        if self.scope.namespace.is_some() && self.ledger.is_forbidden(&everywhere) {
            self.add(objects(&owned.name, &owned.version, Extent::Within(namespace.to_owned())));
        }
    }
}

fn objects(crd: &str, version: &str, extent: Extent) -> Read {
    Read::Objects { resource: CustomResource { crd: crd.to_owned(), version: version.to_owned() }, extent }
}
