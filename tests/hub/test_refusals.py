"""What the Hub's documentation says of visibility, licences, limits and tokens."""

import shutil
from types import SimpleNamespace

import pytest
from huggingface_hub import constants
from huggingface_hub.utils._xet import abort_xet_session

import stylegauge
from stylegauge import UserError
from stylegauge.cards.study import study_card
from stylegauge.cards.terms import check_licence
from stylegauge.hub import access
from stylegauge.hub.access import check_can_write
from stylegauge.hub.bundle import Bundle
from stylegauge.hub.upload import upload
from stylegauge.studies.folder import read_results
from tests.fake_hub import FINE_TOKEN, WRITE_TOKEN

CONTENT = {"README.md": b"---\nlicense: mit\n---\nA card", "rows.parquet": b"made-up rows"}
REPORT = Bundle("ns/report", "audit", {}, CONTENT, "its text is confidential")


@pytest.fixture
def pauses(monkeypatch):
    taken = []
    monkeypatch.setattr(access, "time", SimpleNamespace(sleep=taken.append))
    return taken


@pytest.mark.parametrize("private", [True, False])
def test_a_protected_space_counts_as_public(hub, private):
    space = hub.add("space", "ns/report")
    space.protected = True
    with pytest.raises(UserError, match="protected, so its page is public"):
        upload(REPORT)
    assert not space.commits and not hub.large
    assert upload(REPORT, private)["private"] is private
    assert space.private is private and not space.protected


def test_a_space_that_stays_protected_gets_nothing(hub):
    space = hub.add("space", "ns/report")
    space.protected = True
    hub.faults["/settings"] = [(200, {}, {})]
    with pytest.raises(UserError, match="did not change the visibility"):
        upload(REPORT, private=True)
    assert not space.commits


def test_a_licence_is_one_of_the_hubs():
    for licence in (None, "openrail++", "cc0-1.0", "other", "public-domain"):
        check_licence(licence)
    for typed, meant in (("cc0", "cc0-1.0"), ("CC BY 4.0", "cc-by-4.0"), ("apache2", "apache-2.0")):
        with pytest.raises(UserError, match=f"Give {meant}, or give other"):
            check_licence(typed)


@pytest.mark.parametrize(
    ("line", "message"), [("license: cc0", "A licence must be an id"), ("a: [", "not valid")]
)
def test_a_bad_card_leaves_no_repository(hub, tiny_data, tmp_path, line, message):
    card = shutil.copytree(tiny_data, tmp_path / "data") / "README.md"
    card.write_bytes(card.read_bytes().replace(b"license: other", line.encode()))
    with pytest.raises(UserError, match=f"{message}.*Mend the YAML"):
        stylegauge.publish(card.parent, "ns/data")
    assert not hub.repos


def test_a_report_names_a_licence_that_the_hub_lacks(study):
    results = read_results(study)
    results["dataset"]["license"] = "cc0"
    card = study_card(results, "A title", [], [])
    assert "license: other\n" in card and "license_name: cc0\n" in card


@pytest.mark.parametrize("step", ["create", "validate-yaml", "/commit/"])
@pytest.mark.parametrize(
    ("headers", "waited"),
    [
        ({"RateLimit": '"api";r=0;t=200'}, 201),
        ({"RateLimit": '"api";r=7;t=200'}, 0),
        ({"Retry-After": 90}, 90),
    ],
)
def test_a_rate_limit_is_waited_out(hub, pauses, step, headers, waited):
    hub.faults[step] = [(429, {"error": "slow down"}, headers)]
    assert upload(REPORT)["uploaded"] and pauses == [waited]


def test_a_long_rate_limit_says_when_to_come_back(hub, pauses):
    hub.faults["/commit/"] = [(429, {}, {"Retry-After": 3000})]
    with pytest.raises(UserError, match="Repeat the command in 50 min"):
        upload(REPORT)
    assert not pauses


@pytest.mark.parametrize("step", ["/batch", "/commit/"])
def test_full_storage_is_not_blamed_on_the_token(hub, step):
    hub.faults[step] = [(403, {"error": "Private repository storage limit reached"}, {})]
    with pytest.raises(UserError, match=r"storage limit reached.*Free some storage") as refusal:
        upload(REPORT)
    assert "token" not in str(refusal.value)


def test_a_refused_file_is_no_lost_connection(hub):
    objects = [{"oid": "0", "size": 1, "error": {"code": 422, "message": "File too large"}}]
    hub.faults["/batch"] = [(200, {"objects": objects}, {})] * 4
    with pytest.raises(UserError, match=r"the upload failed .*File too large"):
        upload(REPORT)


@pytest.mark.parametrize(
    ("step", "status", "message"),
    [
        ("/xorbs/", 403, r"storage answered 403 \(Forbidden\)\. Check the rights and the storage"),
        ("/xorbs/", 402, "answered 402.*Free some storage"),
        ("xet-write-token", 403, "answered 403"),
    ],
)
def test_xet_gives_the_servers_reason(hub, pauses, monkeypatch, tmp_path, step, status, message):
    pytest.importorskip("hf_xet")
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", False)
    monkeypatch.setenv("HF_XET_TELEMETRY_ENABLED", "0")
    monkeypatch.setenv("HF_XET_CACHE", str(tmp_path / "xet"))
    hub.faults[step] = [(status, {"error": "refused"}, {})] * 20
    try:
        with pytest.raises(UserError, match=message) as refusal:
            upload(REPORT)
    finally:
        abort_xet_session()
    assert not pauses and WRITE_TOKEN not in str(refusal.value)


@pytest.mark.parametrize("exists", [False, True])
@pytest.mark.parametrize(
    ("scopes", "may_write"),
    [
        ({}, False),
        ({"ns": ["repo.content.read", "discussion.write"]}, False),
        ({"Lab": ["repo.write"], "ns/other": ["repo.write"]}, False),
        ({"ns": ["repo.content.read", "repo.write"]}, True),
        ({"ns/m": ["repo.write"]}, True),
    ],
)
def test_a_fine_grained_token_is_checked(hub, monkeypatch, exists, scopes, may_write):
    monkeypatch.setenv("HF_TOKEN", FINE_TOKEN)
    hub.scopes = scopes
    if exists:
        hub.add("model", "ns/m")
    if may_write:
        check_can_write("ns/m")
    else:
        with pytest.raises(UserError, match="fine-grained Hub token may not write to ns/m"):
            check_can_write("ns/m")


def test_a_strangers_namespace_is_refused_and_an_outage_is_not(hub):
    check_can_write("lab/m")
    with pytest.raises(UserError, match="is ns's, who may not write to stranger/m"):
        check_can_write("stranger/m")
    hub.faults["whoami"] = [503] * 9
    check_can_write("stranger/m")
