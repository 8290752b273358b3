//! Risk, same edits, renames, comparisons and the Markdown summary.

mod common;

use common::{DEMO, Home, change, fixture, pipe, report, run};
use pulldown_cmark::{Event, Options, Parser, Tag};
use serde_json::{Value, json};

fn entry(address: &str, actions: &[&str], before: Value, after: Value) -> Value {
    json!({"address": address, "change": {"actions": actions, "before": before, "after": after}})
}

fn update(address: &str, before: Value, after: Value) -> Value {
    entry(address, &["update"], before, after)
}

fn plan(entries: &[Value]) -> String {
    json!({"format_version": "1.2", "resource_changes": entries}).to_string()
}

fn level(entry: Value) -> Value {
    report(plan(&[entry]))["stacks"][0]["changes"][0]["risk"]["level"].take()
}

#[test]
fn opening_is_high_risk_and_closing_is_not() {
    let from =
        |range| json!({"ingress": [{"cidr_blocks": [range], "from_port": 22, "to_port": 22}]});
    let edit = |old, new| level(update("aws_security_group.a", from(old), from(new)));
    assert_eq!(edit("10.0.0.0/8", "0.0.0.0/0"), "high");
    assert_ne!(edit("0.0.0.0/0", "10.0.0.0/8"), "high");
}

#[test]
fn losing_data_is_high_risk_and_a_tag_is_not() {
    assert_eq!(
        level(entry("aws_db_instance.a", &["delete"], json!({"id": "1"}), Value::Null)),
        "high"
    );
    assert_eq!(
        level(update(
            "aws_db_instance.a",
            json!({"tags": {"a": "1"}}),
            json!({"tags": {"a": "2"}})
        )),
        "low"
    );
}

#[test]
fn a_gate_fails_until_what_is_high_risk_is_approved() {
    let home = Home::new();
    let gate = || home.run(&["check", DEMO, "--deny", "risk:high !is:approved"]).code;
    assert_eq!(gate(), 1);
    home.run(&["mark", "approve", DEMO, "--filter", "risk:high"]);
    assert_eq!(gate(), 0);
}

#[test]
fn the_odd_one_is_not_folded_into_a_same_edit() {
    let tagged = |address, size| {
        update(
            address,
            json!({"name": address, "size": 1, "tags": {"team": "a"}}),
            json!({"name": address, "size": size, "tags": {"team": "b"}}),
        )
    };
    let report = report(plan(&[tagged("x_y.a", 1), tagged("x_y.b", 1), tagged("x_y.odd", 2)]));
    let group = |address| &change(&report, address)["group"];
    assert_eq!(group("x_y.a"), group("x_y.b"));
    assert_ne!(group("x_y.a"), group("x_y.odd"));
}

#[test]
fn the_summary_shows_what_varies_in_a_group() {
    let create = |address, size| entry(address, &["create"], Value::Null, json!({"size": size}));
    let plan = plan(&[create("x_y.a[0]", "micro"), create("x_y.a[1]", "48xlarge")]);
    assert!(pipe(plan, &["show", "--format", "markdown"]).stdout.contains("1 × 48xlarge"));
}

#[test]
fn a_replacement_is_traced_to_the_one_that_forces_it() {
    let replaced = |address, before, after, unknown, forcing| json!({"address": address, "change": {"actions": ["delete", "create"], "before": before, "after": after, "after_unknown": unknown, "replace_paths": [[forcing]]}});
    let report = report(plan(&[
        replaced(
            "aws_vpc.a",
            json!({"id": "vpc-0123456789", "cidr_block": "10.0.0.0/16"}),
            json!({"cidr_block": "10.1.0.0/16"}),
            json!({"id": true}),
            "cidr_block",
        ),
        replaced(
            "aws_subnet.b",
            json!({"id": "subnet-0123456789", "vpc_id": "vpc-0123456789"}),
            json!({}),
            json!({"id": true, "vpc_id": true}),
            "vpc_id",
        ),
    ]));
    assert_eq!(change(&report, "aws_subnet.b")["caused_by"], json!(["aws_vpc.a"]));
    assert_eq!(change(&report, "aws_vpc.a")["caused_by"], json!([]));
}

#[test]
fn a_rename_becomes_a_moved_block() {
    let bucket = |name| json!({"bucket": name, "region": "eu-west-1", "force_destroy": false});
    let moved = |new| {
        let entries = [
            entry("aws_s3_bucket.old", &["delete"], bucket("logs"), Value::Null),
            entry("aws_s3_bucket.new", &["create"], Value::Null, bucket(new)),
        ];
        pipe(plan(&entries), &["show", "--format", "moved"]).stdout
    };
    assert!(moved("logs").contains("from = aws_s3_bucket.old\n  to   = aws_s3_bucket.new"));
    assert!(!moved("assets").contains("from ="));
}

#[test]
fn since_tells_what_is_new_different_and_gone() {
    let home = Home::new();
    let sized = |address, size| update(address, json!({"size": 1}), json!({"size": size}));
    home.write(
        "old.json",
        plan(&[sized("x_y.same", 2), sized("x_y.different", 2), sized("x_y.gone", 2)]),
    );
    home.write(
        "new.json",
        plan(&[sized("x_y.same", 2), sized("x_y.different", 3), sized("x_y.new", 2)]),
    );
    let report = home.run(&["show", "new.json", "--since", "old.json", "--format", "json"]).json();
    for since in ["same", "different", "new"] {
        assert_eq!(change(&report, &format!("x_y.{since}"))["since"], since);
    }
    assert!(report.to_string().contains(r#""gone":["x_y.gone"]"#));
}

#[test]
fn plan_text_stays_text_in_markdown() {
    let hostile = "``` `|</details><img src=x> [a](http://b) ![c](d)\n```\n# @all";
    let address = format!("x_y.a[{}]", json!(hostile));
    let entries = [
        update(&address, json!({hostile: 1, "v": "a"}), json!({hostile: 2, "v": hostile})),
        entry(
            &address.replace("x_y", "aws_db_instance"),
            &["delete"],
            json!({"id": hostile}),
            Value::Null,
        ),
        update(
            "aws_iam_policy.a",
            json!({}),
            json!({"policy": json!({"Statement": {"Principal": "*", "Action": [hostile, format!("\\|{hostile}")]}}).to_string()}),
        ),
    ];
    let markdown = pipe(plan(&entries), &["show", "--format", "markdown"]).stdout;
    assert!(markdown.contains("img src"));
    for event in Parser::new_ext(&markdown, Options::ENABLE_TABLES) {
        match event {
            Event::Start(Tag::Link { .. } | Tag::Image { .. }) => panic!("a link in {markdown}"),
            Event::Html(html) | Event::InlineHtml(html) => {
                assert!(!html.contains("<img"), "{markdown}")
            }
            _ => {}
        }
    }
}

#[test]
fn a_shortened_summary_fits_and_keeps_what_is_high_risk() {
    let short = run(&["show", DEMO, "--format", "markdown", "--max-bytes", "2500"]).stdout;
    assert!(short.len() <= 2500 && short.contains("aws_dynamodb_table.sessions"), "{short}");
    assert_eq!(short.matches("<details>").count(), short.matches("</details>").count());
}

#[test]
fn the_summary_shows_no_secret() {
    let plan = fixture("sensitive.terraform-1.15.5/plan.json");
    let markdown = run(&["show", &plan, "--format", "markdown"]).stdout;
    assert!(markdown.contains("sensitive") && !markdown.contains("CANARY"), "{markdown}");
}

#[test]
fn a_title_says_if_the_members_have_other_values() {
    let title = |other: [&str; 2]| {
        let edit = |address, [old, new]: [&str; 2]| {
            update(address, json!({"size": old}), json!({"size": new}))
        };
        let plan = plan(&[edit("a_b.one", ["t3.micro", "t3.large"]), edit("a_b.two", other)]);
        pipe(plan, &["show", "--summary", "--view", "same-edit"]).stdout
    };
    assert!(title(["t3.micro", "t3.large"]).contains("2 × size t3.micro → t3.large  ~2"));
    assert!(title(["m5.micro", "m5.large"]).contains("2 × size t3.micro → t3.large and the like"));
}

#[test]
fn one_tag_edit_is_one_group_across_types() {
    let tag = |address, before: Value| {
        let mut after = if before.is_null() { json!({}) } else { before.clone() };
        after["Team"] = "data".into();
        update(
            address,
            json!({"tags": before, "tags_all": before}),
            json!({"tags": after, "tags_all": after}),
        )
    };
    let with_size = update(
        "a_d.x",
        json!({"size": 1, "tags": {}}),
        json!({"size": 2, "tags": {"Team": "data"}}),
    );
    let plan = plan(&[tag("a_b.x", json!({"Name": "b"})), tag("a_c.x", Value::Null), with_size]);
    let text = pipe(plan, &["show", "--summary", "--view", "same-edit"]).stdout;
    assert!(text.contains("2 × tags.Team + data  ~2"), "{text}");
}

#[test]
fn muted_attributes_are_counted_and_keep_their_risk() {
    let home = Home::new();
    home.write("config.toml", "mute = ['etag', 'tags.Build*', 'deletion_protection', 'zone']");
    let side = |n: u32| json!({"etag": n, "size": n, "zone": n, "deletion_protection": n == 1, "tags": {"BuildId": n, "Team": n}});
    let mut change = entry("aws_db_instance.a", &["delete", "create"], side(1), side(2));
    change["change"]["replace_paths"] = json!([["zone"]]);
    home.write("plan.json", plan(&[change]));
    let show = |more: &[&str]| {
        home.run(&[&["show", "plan.json", "--config", "config.toml"], more].concat()).stdout
    };
    let text = show(&[]);
    let has = |word| text.contains(word);
    assert!(
        has("2 muted") && has("1 muted") && has("Team") && has("~ zone") && has("high risk"),
        "{text}"
    );
    assert!(!has("etag") && !has("BuildId") && show(&["--unchanged"]).contains("etag"), "{text}");
}

/// A plan in which a tag defers the documents of several policies.
const DEFERRED: &str = "deferred-policies.terraform-1.15.5";

#[test]
fn a_deferred_policy_is_rebuilt_and_rated() {
    for form in ["tfplan", "plan.json"] {
        let plan = fixture(&format!("{DEFERRED}/{form}"));
        let report = run(&["show", &plan, "--format", "json"]).json();
        let of = |key: &str| change(&report, &format!("aws_iam_policy.reader[\"{key}\"]"));
        assert_eq!(
            of("mailer")["risk"]["reasons"][0],
            "can gain more rights with iam:AttachRolePolicy"
        );
        assert_eq!(of("thumbs")["access"][0]["actions"], json!(["s3:GetObjectTagging"]));
        assert_eq!(of("thumbs")["attributes"][0]["unknown"], true);
        assert_eq!(of("billing")["group"], of("search")["group"]);
        assert_ne!(of("billing")["group"], of("thumbs")["group"]);
        assert_eq!(change(&report, "aws_iam_policy.support")["risk"]["level"], "high");
        let markdown = run(&["show", &plan, "--format", "markdown"]).stdout;
        assert!(markdown.contains("expected to stay the same") && markdown.contains("#### Access"));
        assert!(markdown.contains("unknown or secret may differ"), "{markdown}");
    }
}

#[test]
fn a_deferred_policy_in_plan_text_stands_alone_and_does_not_pass_the_gate() {
    let plan = fixture(&format!("{DEFERRED}/plan.txt"));
    let report = run(&["show", &plan, "--format", "json"]).json();
    let of = |key: &str| change(&report, &format!("aws_iam_policy.reader[\"{key}\"]"));
    let risk = of("mailer")["risk"].to_string();
    assert!(risk.contains("perhaps can gain more rights with iam:"), "{risk}");
    assert_eq!(of("billing")["risk"]["level"], "medium");
    assert_ne!(of("billing")["group"], of("search")["group"]);
}

#[test]
fn a_policy_that_jsonencode_builds_around_an_unknown_arn_is_rated() {
    let home = Home::new();
    home.write("main.tf", r#"
        resource "aws_s3_bucket" "a" {}
        resource "aws_iam_policy" "a" {
          policy = jsonencode({ Statement = [
            { Action = "s3:GetObject", Resource = [aws_s3_bucket.a.arn, "${aws_s3_bucket.a.arn}/*"] },
            { Action = "iam:*", Resource = "*" },
          ] })
        }"#);
    let created = |address| {
        written(address, json!({"after": {}, "after_unknown": {"arn": true, "policy": true}}))
    };
    home.write("plan.json", plan(&[created("aws_iam_policy.a"), created("aws_s3_bucket.a")]));
    let table = home.run(&["show", "plan.json", "--source", ".", "--view", "access"]).stdout;
    assert!(
        table.contains("! its holder  gains   iam:*") && table.contains("${aws_s3_bucket.a.arn}/*"),
        "{table}"
    );
}

fn written(address: &str, mut change: Value) -> Value {
    change["actions"] = json!(["create"]);
    json!({"address": address, "change": change})
}

#[test]
fn a_port_that_was_opened_by_hand_stands_out_unless_the_plan_closes_it() {
    let ports = |to: u16| json!({"ingress": [{"protocol": "tcp", "from_port": 443, "to_port": to, "cidr_blocks": ["0.0.0.0/0"]}]});
    let summary = |actions, after| {
        let planned = entry("aws_security_group.a", &[actions], ports(444), after);
        let drift = update("aws_security_group.a", ports(443), ports(444));
        let plan = json!({"format_version": "1.2", "resource_changes": [planned], "resource_drift": [drift]});
        pipe(plan.to_string(), &["show", "--summary"]).stdout
    };
    assert!(summary("no-op", ports(444)).contains("! opens tcp 444 to the internet"));
    assert!(!summary("update", ports(443)).contains('!'));
}

#[test]
fn a_rename_is_one_row_and_the_other_deletes_are_named() {
    let bucket = |name, tag| json!({"bucket": name, "region": "a", "tags": {"team": tag}});
    let plan = plan(&[
        entry("aws_s3_bucket.gone", &["delete"], bucket("files", "a"), Value::Null),
        entry("aws_s3_bucket.new", &["create"], Value::Null, bucket("logs", "b")),
        entry("aws_s3_bucket.old", &["delete"], bucket("logs", "a"), Value::Null),
    ]);
    let text = pipe(&plan, &["show", "--filter", "is:renamed"]).stdout;
    assert!(
        text.contains("-→+ aws_s3_bucket.old → aws_s3_bucket.new") && text.contains(r#""a" → "b""#),
        "{text}"
    );
    assert!(!text.contains("+ aws_s3_bucket.new") && !text.contains("gone"), "{text}");
    let moved = pipe(&plan, &["show", "--format", "moved"]);
    assert_eq!(moved.stderr.trim(), "tfsift: still destroyed: aws_s3_bucket.gone");
}

#[test]
fn a_users_rule_can_compare_values_and_ask_about_access() {
    let home = Home::new();
    home.write("config.toml", r#"
        rule = [
          { id = "disk", level = "high", reason = "shrinks, {}", types = ["x_*"], when = "shrinks", compare = "size" },
          { id = "key", level = "high", reason = "grants {}", types = ["*"], when = "grants", match.action = "kms:Decrypt" },
          { id = "aws-ingress-block", level = "low" },
        ]"#);
    let policy = json!({"Statement": {"Action": "kms:De*", "Resource": "a"}}).to_string();
    let open = json!({"ingress": [{"protocol": "-1", "cidr_blocks": ["0.0.0.0/0"]}]});
    home.write(
        "plan.json",
        plan(&[
            written("aws_iam_policy.a", json!({"after": {"policy": policy}})),
            written("aws_security_group.a", json!({"after": open})),
            update("x_disk.a", json!({"size": 10}), json!({"size": 9})),
        ]),
    );
    let report =
        home.run(&["show", "plan.json", "--config", "config.toml", "--format", "json"]).json();
    let reasons = ["aws_iam_policy.a", "aws_security_group.a", "x_disk.a"]
        .map(|address| &change(&report, address)["risk"]["reasons"][0]);
    assert_eq!(reasons, ["grants kms:De*", "changes access", "shrinks, 10 → 9"]);
}

#[test]
fn what_plan_text_hides_does_not_hide_an_opening() {
    let level = |resource_type: &str, body: &str| {
        let text = format!(
            "  # {resource_type}.a will be updated in-place\n  ~ resource \"{resource_type}\" \"a\" {{\n{body}\n    }}\n\n\
             Plan: 0 to add, 1 to change, 0 to destroy.\n"
        );
        report(text)["stacks"][0]["changes"][0]["risk"]["level"].take()
    };
    let ranges =
        "~ source_ranges = [\n- \"10.0.0.0/8\",\n+ \"0.0.0.0/0\",\n]\n# (1 unchanged block hidden)";
    assert_eq!(level("google_compute_firewall", ranges), "high");
    let end =
        "~ end_ip_address = \"0.0.0.0\" -> \"255.255.255.255\"\n# (3 unchanged attributes hidden)";
    assert_eq!(level("azurerm_mssql_firewall_rule", end), "high");
    let statement = |old, new| {
        format!("~ {{\n~ Action = \"{old}\" -> \"{new}\"\n# (2 unchanged attributes hidden)\n}},")
    };
    let swapped = [statement("*", "ec2:Describe*"), statement("logs:Get*", "*")].join("\n");
    assert_eq!(
        level(
            "aws_iam_policy",
            &format!("~ policy = jsonencode(\n~ {{\n~ Statement = [\n{swapped}\n]\n}}\n)")
        ),
        "high"
    );
}

#[test]
fn a_deferred_policy_keeps_its_secrets_and_is_tied_only_to_the_document_that_it_names() {
    let read = |key: &str, action: &str| {
        let condition =
            json!({"test": "StringEquals", "variable": "aws:Referer", "values": ["k9z"]});
        json!({"address": format!("data.aws_iam_policy_document.d[\"{key}\"]"), "change": {
            "actions": ["read"],
            "after": {"statement": [{"actions": [action], "resources": ["*"], "condition": [condition]}]},
            "after_sensitive": {"statement": [{"condition": [{"values": true}]}]},
        }})
    };
    let old =
        json!({"Statement": {"Effect": "Allow", "Action": "a:b", "Resource": "*"}}).to_string();
    let user = json!({"address": "aws_iam_policy.p[\"admin\"]", "change": {
        "actions": ["update"], "before": {"policy": old}, "after": {}, "after_unknown": {"policy": true},
    }});
    let shown = |references: &[&str]| {
        let resources = json!([
            {"address": "aws_iam_policy.p", "expressions": {"policy": {"references": references}}},
            {"address": "data.aws_iam_policy_document.d"},
        ]);
        let changes = json!([user, read("admin", "*"), read("ro", "a:b")]);
        let plan = json!({"format_version": "1.2", "resource_changes": changes, "configuration": {"root_module": {"resources": resources}}});
        pipe(plan.to_string(), &["show", "--filter", "aws_iam_policy.p"]).stdout
    };
    let by_key = shown(&["data.aws_iam_policy_document.d", "each.key"]);
    assert!(
        by_key.contains("high risk: grants * on everything") && !by_key.contains("k9z"),
        "{by_key}"
    );
    let by_name =
        shown(&["data.aws_iam_policy_document.d[\"ro\"].json", "data.aws_iam_policy_document.d"]);
    assert!(!by_name.contains("expected to") && !by_name.contains("k9z"), "{by_name}");
}
