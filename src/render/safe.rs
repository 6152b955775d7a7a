//! Redacts every string of a report.
//!
//! The structs are taken apart in full, so that a new field does not compile until it is handled here.

use crate::model::coverage::Unchecked;
use crate::model::gains::Gains;
use crate::model::objects::ObjectRef;
use crate::redact::Redactor;
use crate::repair::{Alternative, Fix};
use crate::report::*;

pub fn redact(report: &mut Report, redactor: &Redactor) {
    Pass(redactor).report(report);
}

struct Pass<'a>(&'a Redactor);

impl Pass<'_> {
    fn texts<'s>(&self, texts: impl IntoIterator<Item = &'s mut String>) {
        texts.into_iter().for_each(|text| *text = self.0.text(text));
    }

    fn commands<'s>(&self, commands: impl IntoIterator<Item = &'s mut String>) {
        commands.into_iter().for_each(|command| *command = self.0.command(command));
    }

    fn report(&self, report: &mut Report) {
        let Report {
            schema_version: _,
            plugin_version: _,
            generated_on: _,
            observed_at: _,
            elsewhere,
            namespace,
            cluster,
            findings,
            forecasts,
            routes,
            readiness,
            muted,
            operators,
            checked,
            unchecked,
            collect,
        } = report;
        let Cluster { server, kubernetes, openshift } = cluster;
        self.texts([namespace, server, kubernetes, openshift].into_iter().flatten().chain(checked));
        self.commands(collect);
        findings.iter_mut().for_each(|finding| self.finding(finding));
        for OperatorState { name, running, wanted, channel, severity: _, caveat: _, newer_channel, chain } in
            operators.iter_mut().chain(elsewhere)
        {
            newer_channel.iter_mut().for_each(|NewerChannel { name, version }| self.texts([name, version]));
            self.operator(name);
            self.texts([running, wanted, channel].into_iter().flatten());
            self.links(chain);
        }
        for Forecast { namespace, operator, from, to, olm: _, outcome: _, gains } in forecasts {
            self.texts([operator, to].into_iter().chain(namespace).chain(from));
            for Gains { rights, crds, webhooks, accesses: _ } in gains.iter_mut() {
                self.texts(rights.iter_mut().chain(crds).chain(webhooks));
            }
        }
        routes.iter_mut().flatten().for_each(|route| self.route(route));
        for row in readiness.iter_mut().flat_map(|Readiness { openshift: _, kubernetes: _, operators }| operators) {
            let OperatorReadiness { name, installed, standing: _, version, channel, rules: _ } = row;
            self.operator(name);
            self.texts([installed, version, channel].into_iter().flatten());
        }
        for Muted { rule: _, namespace, operator, summary, severity: _ } in muted {
            self.texts([summary].into_iter().chain(namespace).chain(operator));
        }
        for Unchecked { what, why, gap: _ } in unchecked {
            self.texts([what, why]);
        }
    }

    fn route(&self, route: &mut Route) {
        let Route { namespace, operator, installed, version, channels, reaches: _, hops, deprecations } = route;
        self.texts([namespace, operator, installed, version].into_iter().chain(channels));
        for Hop { channel, csv, version, forecast: _, rules: _, before } in hops {
            self.texts([channel, csv, version].into_iter().chain(before));
        }
        deprecations.iter_mut().for_each(|Deprecation { what, message }| self.texts([what, message]));
    }

    fn finding(&self, finding: &mut Finding) {
        let Finding {
            rule: _,
            severity: _,
            confidence: _,
            in_progress: _,
            namespace,
            operator,
            affected,
            subject,
            summary,
            explanation,
            impact,
            url,
            user_may_not,
            look,
            about_fix,
            is_in_house: _,
            acts: _,
            blocks: _,
            evidence,
            confirm,
            fix,
            alternatives,
            causes,
            symptoms,
        } = finding;
        self.texts([summary, explanation, about_fix].into_iter().chain(namespace).chain(operator));
        self.texts(user_may_not.iter_mut().chain(impact).chain(url));
        self.commands(confirm.iter_mut().chain(look));
        self.fix(fix);
        affected.iter_mut().for_each(|name| self.operator(name));
        subject.iter_mut().for_each(|object| self.object(object));
        for Evidence { source, text, count: _, last_seen: _, matched: _ } in evidence {
            self.texts([source, text]);
        }
        for Alternative { title, fix } in alternatives {
            self.texts([title]);
            self.fix(fix);
        }
        causes.iter_mut().chain(symptoms).for_each(|finding| self.finding(finding));
    }

    fn fix(&self, fix: &mut Fix) {
        for step in &mut fix.steps {
            self.texts([&mut step.title].into_iter().chain(&mut step.expect));
            self.texts(&mut step.undo);
            self.commands(&mut step.command);
        }
    }

    fn links(&self, links: &mut [Link]) {
        for Link { object, state, mark: _, children } in links {
            self.object(object);
            self.texts([state]);
            self.links(children);
        }
    }

    fn operator(&self, OperatorName { namespace, package, extension }: &mut OperatorName) {
        self.texts([namespace, package].into_iter().chain(extension));
    }

    fn object(&self, ObjectRef { kind, name, namespace }: &mut ObjectRef) {
        self.texts([kind, name, namespace]);
    }
}
