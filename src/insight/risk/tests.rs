use regex::{Captures, Regex};
use serde_json::json;

use super::{Rule, Rules, Subject};
use crate::diff::{Diff, Secrets};
use crate::insight::{access_changes, with_documents};
use crate::testing::{self, plan_json, written_change};

const EXAMPLES: &str = include_str!("../../../tests/fixtures/risk-examples.txt");

/// One line of `EXAMPLES`.
struct Example<'a> {
    id: &'a str,
    is_flagged: bool,
    resource_type: &'a str,
    values: &'a str,
}

impl<'a> Example<'a> {
    fn parse(line: &'a str) -> Self {
        let [id, sign, resource_type, values] = Vec::from_iter(line.splitn(4, ' '))[..] else {
            panic!("{line}")
        };
        Self { id, is_flagged: sign == "+", resource_type, values }
    }

    fn is_about(&self, rule: &Rule) -> bool {
        self.id == rule.id
            && rule.types.contains(self.resource_type)
            && !rule.except.contains(self.resource_type)
    }

    fn triggers(&self, rule: &Rule, rules: &Rules) -> bool {
        let entry =
            written_change(&format!("{}.a", self.resource_type), &with_policies(self.values));
        let plan = testing::plan(&plan_json(&[entry]));
        let (_, change) = plan.changes().next().unwrap();
        let (diff, for_type) =
            (Diff::new(change, &Secrets::default()), rules.for_type(self.resource_type));
        let diff = &with_documents(change, &diff).unwrap_or(diff);
        let access = &access_changes(change, diff, &for_type.schemas, &|_| false);
        let provisioners =
            &Vec::from_iter(self.values.contains("provisioner").then_some("local-exec"));
        for_type.candidates(&diff.root).any(|each| std::ptr::eq(&**each, rule))
            && !rule.findings(Subject { change, diff, access, provisioners }).is_empty()
    }
}

fn with_policies(values: &str) -> String {
    let policy = |found: &Captures| {
        let statement = match found[2].split_once(" on ") {
            Some((actions, on)) => {
                json!({"Action": Vec::from_iter(actions.split(',')), "Resource": on})
            }
            None => json!({"Action": "sts:AssumeRole", "Principal": {"AWS": &found[2]}}),
        };
        format!("'{}'", json!({"Statement": [statement]}))
    };
    Regex::new(r"(ALLOW|TRUST)\((.*?)\)").unwrap().replace_all(values, policy).into_owned()
}

#[test]
fn every_rule_flags_one_example_and_leaves_another_alone() {
    let lines = EXAMPLES.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let (examples, rules) = (Vec::from_iter(lines.map(Example::parse)), Rules::default());
    let mut faults = Vec::new();
    for each in &examples {
        let about = Vec::from_iter(rules.all().iter().filter(|rule| each.is_about(rule)));
        if about.is_empty()
            || about.iter().any(|rule| each.triggers(rule, &rules)) != each.is_flagged
        {
            faults
                .push(format!("{} is wrong about {} {}", each.id, each.resource_type, each.values));
        }
    }
    for rule in rules.all() {
        let about = || examples.iter().filter(|each| each.is_about(rule));
        if !about().any(|each| each.triggers(rule, &rules)) || about().all(|each| each.is_flagged) {
            faults.push(format!("{} lacks an example: {:.60?}", rule.id, rule.types));
        }
        assert!(Rules::check(rule).is_ok(), "{}", rule.id);
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// A user's config may name any of these to change its level.
#[test]
fn the_ids_of_released_rules_stay() {
    let released = "data container manifest-data key helm-release aws-ingress-block aws-ingress-rule public-flag \
        public-bucket public-principal public-function public-endpoint open-allow-list eks-allow-list \
        balancer-made-public google-firewall google-all-users azure-security-rule azure-database-firewall \
        azure-default-allow kubernetes-load-balancer hetzner-firewall openstack-security-rule aws-every-action \
        aws-whole-service aws-not-action aws-admin-policy admin-role every-verb azure-every-action \
        privileged-container deletion-protection public-access-block encryption backups no-backup-retention \
        destroy-guard guard-disabled guard-removed access";
    let rules = Rules::default();
    for id in released.split_whitespace() {
        assert!(rules.all().iter().any(|rule| rule.id == id), "{id}");
    }
}
