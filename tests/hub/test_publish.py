import shutil
import subprocess
import sys

import pytest

import stylegauge
from stylegauge import UserError
from stylegauge.hub.bundle import Bundle
from stylegauge.hub.metrics import METRICS
from stylegauge.hub.upload import stage
from stylegauge.trainers import classifier, transfer
from tests.fake_hub import READ_TOKEN, WRITE_TOKEN
from tests.support import ROOT, contents


def writes(hub):
    return [line for line in hub.requests if line.startswith(("POST", "PUT"))]


def published(repo):
    """Without what the Hub puts into a new repository."""
    return {path: data for path, data in repo.files.items() if data and b"Welcome to" not in data}


def test_one_commit_of_what_staging_shows_and_a_repeat_sends_nothing(
    hub, cli, tiny_data, study, tmp_path
):
    source = shutil.copytree(tiny_data, tmp_path / "source")
    (source / ".env").write_text(f"HF_TOKEN={WRITE_TOKEN}")
    for kind, what, name in (
        ("dataset", source, "data"),
        ("space", study, "study"),
        ("space", "hoa", "hoa"),
    ):
        hub.requests.clear()
        for _ in range(2):
            assert cli("publish", what, f"ns/{name}", "--stage", tmp_path / name)[0] == 0
        assert not hub.requests and not (tmp_path / name / ".stylegauge").exists()
        assert "(public)" in cli("publish", what, f"ns/{name}")[1]
        repo = hub.repos[kind, f"ns/{name}"]
        assert published(repo) == contents(tmp_path / name) and ".env" not in repo.files
        hub.requests.clear()
        assert "up to date" in cli("publish", what, f"ns/{name}")[1]
        assert len(repo.commits) == 1 and not writes(hub)


def test_only_our_own_old_files_are_removed(hub, small_source, tiny_data, tmp_path):
    stylegauge.publish(tiny_data, "ns/data")
    repo = hub.repos["dataset", "ns/data"]
    edited, *old = sorted(path for path in repo.files if path.startswith("alpha1.0"))
    repo.files |= {"notes.md": b"theirs", "alpha1.0_k2/more.parquet": b"theirs", edited: b"theirs"}
    stylegauge.build_bible(tmp_path / "new", source=small_source, k=2, alpha=[0, 0.5])
    (done,) = stylegauge.publish(tmp_path / "new", "ns/data")
    assert done["deleted"] == old and not set(old) & set(repo.files)
    assert list(repo.files.values()).count(b"theirs") == 3 and len(repo.commits) == 2
    assert not [path for path in done["uploaded"] if path.startswith("alpha0.0")]


def test_what_others_wrote_is_replaced_only_when_asked(hub, tiny_data, study):
    repo = hub.add("dataset", "ns/data", **{"README.md": b"---\nlicense: mit\n---\nMy own card"})
    for _ in range(2):  # someone's own card, and then ours as edited on the Hub
        with pytest.raises(UserError, match=r"README\.md that stylegauge did not publish"):
            stylegauge.publish(tiny_data, "ns/data")
        assert repo.files["README.md"].endswith(b"My own card")
        stylegauge.publish(tiny_data, "ns/data", overwrite=True)
        repo.files["README.md"] += b"My own card"
    stylegauge.publish("hoa", "ns/hoa")
    with pytest.raises(UserError, match="another kind of result"):
        stylegauge.publish(study, "ns/hoa")


@pytest.mark.usefixtures("blank_figures")
def test_restricted_text_is_private_unless_the_user_says_so(hub, cli, reviews, sources, tmp_path):
    assert "(private)" in cli("publish", reviews, "ns/yelp")[1]
    assert "(public)" in cli("publish", reviews, "ns/yelp", "--public")[1]
    assert not hub.repos["dataset", "ns/yelp"].private
    existing = hub.add("dataset", "ns/open")
    status, _, err = cli("publish", reviews, "ns/open")
    assert status == 2 and "ns/open is public, and Yelp's terms" in err and not existing.commits
    hub.requests.clear()
    assert cli("publish", reviews, "ns/open", "--private")[0] == 0 and existing.private
    assert writes(hub)[0].endswith("/settings")
    shared = hub.add("dataset", "ns/shared", True, secret=b"theirs")
    assert cli("publish", reviews, "ns/shared", "--public")[0] == 2 and shared.private
    # Plain files may well be Yelp's.
    stylegauge.audit({"copy": sources}, sources=sources, out=tmp_path / "audit")
    assert stylegauge.publish(tmp_path / "audit", "ns/audit")[0]["private"]
    assert hub.repos["space", "ns/audit"].private


@pytest.mark.parametrize(
    ("token", "message"),
    [
        (None, "no Hub token"),
        (READ_TOKEN, "read-only"),
        ("hf_revoked", "does not accept the token"),
        ("hf_pasted badly", "odd character"),
    ],
)
def test_a_bad_token_is_named_and_never_shown(hub, cli, tiny_data, monkeypatch, token, message):
    monkeypatch.setenv("HF_TOKEN", token or "")
    status, out, err = cli("publish", tiny_data, "ns/data")
    assert status == 2 and message in err and str(token) not in out + err and not hub.repos


@pytest.mark.parametrize("fault", [429, 500, "drop"])
@pytest.mark.parametrize("step", ["create", "validate-yaml", "PUT /large", "/commit/"])
def test_a_failure_is_retried_or_explained(hub, cli, study, step, fault):
    hub.faults[step] = [fault] * 100
    status, out, err = cli("publish", study, "ns/study")
    assert status == 2 and "Trying again" in err and "Repeat the command" in err
    assert ("connection failed" if fault == "drop" else f"answered {fault}") in err.splitlines()[-1]
    assert WRITE_TOKEN not in out + err
    assert not any(repo.commits for repo in hub.repos.values())
    hub.faults[step] = [fault]
    assert cli("publish", study, "ns/study")[0] == 0
    repo = hub.repos["space", "ns/study"]
    assert (
        len(repo.commits) == 1
        and repo.files["rows.parquet"] == (study / "rows.parquet").read_bytes()
    )


def test_a_commit_whose_answer_is_lost_is_not_made_twice(hub):
    hub.faults["/commit/"] = ["mute"]
    stylegauge.publish("hoa", "ns/hoa")
    assert len(hub.repos["space", "ns/hoa"].commits) == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("bleu ns/bleu", "none of the metrics"),
        ("hoa hoa", "NAMESPACE/NAME"),
        ("hoa ns/hoa.v2", "cannot load a metric named"),
        ("{tmp} ns/x", "has no stylegauge.json"),
        ("{data} ns/x --private --public", "either"),
        ("{data} ns/x --stage {data}", "holds other files"),
        ("{tmp}/damaged ns/x", "has changed since"),
        ("{tmp}/leaky ns/x", "looks like a Hub token"),
    ],
)
def test_a_mistake_sends_nothing(hub, cli, tiny_data, tmp_path, arguments, message):
    next(shutil.copytree(tiny_data, tmp_path / "damaged").glob("*/*.parquet")).write_bytes(b"")
    (shutil.copytree(tiny_data, tmp_path / "leaky") / "README.md").write_text(WRITE_TOKEN)
    status, _, err = cli("publish", *arguments.format(tmp=tmp_path, data=tiny_data).split())
    assert status == 2 and message in err and not hub.requests


def test_a_card_goes_up_as_its_owner_edited_it(hub, tiny_data, tmp_path):
    card = shutil.copytree(tiny_data, tmp_path / "data") / "README.md"
    card.write_bytes(card.read_bytes() + b"Caf\xe9 edition\n")
    stylegauge.publish(card.parent, "ns/data")
    assert hub.repos["dataset", "ns/data"].files["README.md"].endswith("Café edition\n".encode())


@pytest.mark.parametrize(
    ("trainer", "more"),
    [(classifier, ""), (transfer, "--reconstruction-steps 1 --transfer-steps 1")],
)
def test_the_trainers_push(hub, reviews, tmp_path, monkeypatch, capsys, trainer, more):
    def train():
        arguments = f"--dataset {reviews} --out {tmp_path}/m --push-to-hub ns/m --private {more}"
        monkeypatch.setattr("sys.argv", ["trainer", *arguments.split()])
        with pytest.raises(SystemExit) as stop:
            trainer.main()
        return stop.value.code

    monkeypatch.setenv("HF_TOKEN", READ_TOKEN)
    assert train() == 2 and not (tmp_path / "m").exists()
    monkeypatch.setenv("HF_TOKEN", WRITE_TOKEN)
    hub.faults["/commit/"] = [500] * 4
    assert train() == 2 and "The model is saved" in capsys.readouterr().err
    assert train() == 0
    repo = hub.repos["model", "ns/m"]
    assert (
        repo.private
        and repo.files["model.safetensors"] == (tmp_path / "m/model.safetensors").read_bytes()
    )


def test_make_publish_lists_what_is_not_there(hub, tiny_data, tmp_path):
    shutil.copytree(tiny_data, tmp_path / "out/bible")
    classifier.train_classifier(
        tmp_path / "out/judge", dataset=tiny_data, config="alpha1.0_k2", model="ngram"
    )
    # -o keeps make from installing anything.
    command = ["make", "-o", ".venv/installed", "publish", "NAMESPACE=ns", f"OUT={tmp_path}/out"]
    command.append(f"BIN={sys.prefix}/bin")
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)
    assert f"Not there: {tmp_path}/out/yelp" in done.stdout
    assert sorted(kind for kind, _ in hub.repos) == ["dataset", "model", *["space"] * len(METRICS)]
    assert hub.repos["model", "ns/stylegauge-judge"].commits


def test_several_repositories_are_not_staged_among_other_files(tmp_path):
    first, second, third = (Bundle(f"ns/{name}", "metric", {}, {"a": b"a"}) for name in "abc")
    for _ in range(2):
        stage([first, second], tmp_path)
    with pytest.raises(UserError, match="holds other files"):
        stage([first, third], tmp_path)
