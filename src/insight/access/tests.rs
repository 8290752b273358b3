use proptest::prelude::*;
use serde_json::{Value as Json, json};

use crate::testing::{self, loaded, plan_json, resource, written_change};

/// The rows of the only change in `entry`, each with `!` before it if it is of high risk.
fn rows(entry: Json) -> Vec<String> {
    let loaded = loaded(&plan_json(&[entry]));
    let assessment = loaded.analysis.assessment(loaded.all_ids().next().unwrap());
    let row = |(at, row): (usize, &super::AccessChange)| {
        let sign = if assessment.risk.is_high_for_row(at) { "!" } else { "" };
        let words = [sign, &row.who, row.verb(), &row.actions.join(","), &row.resources.join(",")];
        Vec::from_iter(words.into_iter().filter(|word| !word.is_empty())).join(" ")
    };
    assessment.access.iter().enumerate().map(row).collect()
}

fn policy_rows(resource_type: &str, old: Json, new: Json) -> Vec<String> {
    let side = |statements| json!({"arn": "arn:aws:x::111122223333:a", "policy": json!({"Statement": statements}).to_string()});
    rows(resource(&format!("{resource_type}.a"), json!({"before": side(old), "after": side(new)})))
}

fn allow(actions: &[&str], on: &str) -> Json {
    json!({"Effect": "Allow", "Action": actions, "Resource": on})
}

fn deny(action: &str) -> Json {
    json!({"Effect": "Deny", "Action": action, "Resource": "*"})
}

#[test]
fn only_what_a_wildcard_did_not_hold_is_gained() {
    let (old, new) =
        (allow(&["s3:Get*"], "a/*"), allow(&["S3:getobject", "s3:PutObject"], "a/b/*"));
    assert_eq!(
        policy_rows("aws_iam_policy", old, new),
        ["gains s3:PutObject a/b/*", "loses s3:Get* a/*"]
    );
}

#[test]
fn what_is_denied_is_not_gained() {
    let new = json!([allow(&["iam:PassRole"], "*"), deny("iam:*")]);
    assert_eq!(policy_rows("aws_iam_policy", json!([deny("iam:*")]), new), [""; 0]);
}

#[test]
fn a_deny_that_goes_is_dangerous_unless_its_allow_goes_too() {
    let old = || json!([allow(&["s3:*"], "*"), deny("s3:DeleteBucket")]);
    assert_eq!(
        policy_rows("aws_iam_policy", old(), allow(&["s3:*"], "*")),
        ["! stops denying s3:DeleteBucket *"]
    );
    let narrowed = policy_rows("aws_iam_policy", old(), allow(&["s3:GetObject"], "*"));
    assert_eq!(narrowed, ["stops denying s3:DeleteBucket *", "loses s3:* *"]);
}

#[test]
fn a_shorter_not_action_gains_what_it_no_longer_spares() {
    let all_but = |actions: &[&str]| json!({"NotAction": actions, "Resource": "*"});
    assert_eq!(
        policy_rows("aws_iam_policy", all_but(&["iam:*", "sts:*"]), all_but(&["sts:*"])),
        ["! gains iam:* *"]
    );
    assert_eq!(
        policy_rows("aws_iam_policy", all_but(&["sts:*"]), all_but(&["iam:*", "sts:*"])),
        ["loses iam:* *"]
    );
}

#[test]
fn only_a_condition_on_the_caller_keeps_a_policy_from_being_public() {
    let is_public = |operator: &str, key: &str, value: &str| {
        let new = json!({"Principal": "*", "Action": "s3:GetObject", "Condition": {operator: {key: value}}});
        policy_rows("aws_s3_bucket_policy", json!([]), new)[0].starts_with('!')
    };
    assert!(!is_public("StringEquals", "aws:PrincipalOrgID", "o-1"));
    assert!(!is_public("IpAddress", "aws:SourceIp", "203.0.113.0/24"));
    assert!(!is_public("ArnLike", "AWS:SourceArn", "arn:aws:sns:*:111122223333:*"));
    assert!(is_public("ArnLike", "aws:SourceArn", "arn:aws:sns:*:*:alerts"));
    assert!(is_public("IpAddress", "aws:SourceIp", "128.0.0.0/1"));
    assert!(is_public("StringNotEquals", "aws:PrincipalOrgID", "o-1"));
    assert!(is_public("StringEqualsIfExists", "aws:SourceVpce", "vpce-1"));
    assert!(is_public("StringLike", "aws:Referer", "https://example.com/*"));
    assert!(is_public("StringEquals", "aws:PrincipalAccount", "999988887777"));
}

#[test]
fn a_deny_for_all_other_callers_guards_an_allow() {
    let open = json!({"Principal": "*", "Action": "execute-api:Invoke", "Resource": "*"});
    let mut guard = open.clone();
    (guard["Effect"], guard["Condition"]) =
        (json!("Deny"), json!({"StringNotEquals": {"aws:SourceVpce": "vpce-1"}}));
    let rows = policy_rows("aws_api_gateway_rest_api_policy", json!([]), json!([open, guard]));
    assert_eq!(rows, ["* gains execute-api:Invoke *", "* denies execute-api:Invoke *"]);
}

#[test]
fn an_account_is_its_root() {
    let trust = |who: &str| json!({"Principal": {"AWS": who}, "Action": "sts:AssumeRole"});
    assert_eq!(
        policy_rows("aws_kms_key", trust("999988887777"), trust("arn:aws:iam::999988887777:root")),
        [""; 0]
    );
}

#[test]
fn a_new_policy_may_name_the_account_of_the_other_objects() {
    let policy =
        json!({"Statement": {"Principal": {"AWS": "111122223333"}, "Action": "sts:AssumeRole"}});
    let role = json!({"actions": ["create"], "after": {"assume_role_policy": policy.to_string()}});
    let is_high_beside = |arn: &str| {
        let other = json!({"actions": ["no-op"], "before": {"arn": arn}, "after": {"arn": arn}});
        let loaded = loaded(&plan_json(&[
            resource("aws_iam_role.a", role.clone()),
            resource("aws_vpc.a", other),
        ]));
        loaded.analysis.is_high_risk(loaded.all_ids().next().unwrap())
    };
    assert!(!is_high_beside("arn:aws:ec2:eu-west-1:111122223333:vpc/1"));
    assert!(is_high_beside("arn:aws:ec2:eu-west-1:444455556666:vpc/1"));
}

#[test]
fn a_policy_that_cannot_be_read_loses_nothing_and_says_so() {
    let old = json!({"Statement": deny("s3:*")}).to_string();
    for after in
        [json!({"after_unknown": {"policy": true}}), json!({"after_sensitive": {"policy": true}})]
    {
        let mut change = json!({"before": {"policy": old}, "after": {"policy": after.get("after_sensitive").map(|_| "{}")}});
        change.as_object_mut().unwrap().extend(after.as_object().unwrap().clone());
        assert_eq!(rows(resource("aws_iam_policy.a", change)), ["unknown policy"]);
    }
}

#[test]
fn a_deny_that_comes_first_closes_a_port() {
    let rules = |priority: u32| {
        let rule = |access, priority| {
            format!(
                "{{access: {access}, priority: {priority}, protocol: Tcp, source_address_prefix: '*', destination_port_range: '22'}}"
            )
        };
        format!("{{security_rule: [{}, {}]}}", rule("Deny", 200), rule("Allow", priority))
    };
    let change = format!("{} => {}", rules(300), rules(100));
    assert_eq!(
        rows(written_change("azurerm_network_security_group.a", &change)),
        ["! * opens tcp 22"]
    );
}

/// Ports from `0.0.0.0/0` or from one of its halves or quarters.
fn ingress() -> impl Strategy<Value = Vec<(u8, u8, u8, u8)>> {
    prop::collection::vec((0..3_u8, 0..4_u8, 1..6_u8, 0..3_u8), 0..4)
}

proptest! {
    #![proptest_config(testing::seeded(200))]

    #[test]
    fn the_ports_that_open_are_those_that_some_address_could_not_reach(old in ingress(), new in ingress()) {
        let side = |rules: &[(u8, u8, u8, u8)]| {
            let rule = |&(bits, quarter, port, more): &(u8, u8, u8, u8)| {
                let range = format!("{}.0.0.0/{bits}", quarter * 64);
                json!({"protocol": "tcp", "from_port": port, "to_port": port + more, "cidr_blocks": [range]})
            };
            json!({"ingress": Vec::from_iter(rules.iter().map(rule))})
        };
        let reaches = |rules: &[(u8, u8, u8, u8)], from: u8, to: u8| {
            rules.iter().any(|&(bits, quarter, port, more)| quarter >> (2 - bits) == from >> (2 - bits) && (port..=port + more).contains(&to))
        };
        let rows = rows(resource("aws_security_group.a", json!({"before": side(&old), "after": side(&new)})));
        let opened = rows.iter().filter_map(|row| row.split_once(" opens ")).flat_map(|(_, ports)| ports.split(','));
        let opened: Vec<_> = opened.map(|ports| {
            let ends = Vec::from_iter(ports[4..].split('-').map(|port| port.parse::<u8>().unwrap()));
            ends[0]..=ends[ends.len() - 1]
        }).collect();
        for port in 1..9 {
            let is_opened = (0..4).any(|from| reaches(&new, from, port) && !reaches(&old, from, port));
            prop_assert_eq!(opened.iter().any(|range| range.contains(&port)), is_opened, "{} in {:?}", port, rows);
        }
    }
}
