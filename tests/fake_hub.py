"""A stand-in for the Hub on loopback: enough of its HTTP for the real clients."""

import base64
import contextlib
import hashlib
import http.server
import json
import re
import threading
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from huggingface_hub import RepoCard

WRITE_TOKEN, READ_TOKEN = "hf_" + "w" * 34, "hf_" + "r" * 34
FINE_TOKEN = "hf_" + "f" * 34  # it may do what `FakeHub.scopes` says
LICENCES = ("other", "unknown", "mit", "cc0-1.0", "cc-by-4.0", "cc-by-sa-4.0", "openrail++")
_REPO = r"(?P<kind>model|dataset|space)s/(?P<name>[^/]+/[^/]+)"
_WEB = r"/(?:(?P<kind>dataset|space)s/)?(?P<name>[^/]+/[^/]+)"
_NEW_SPACE = {
    "README.md": b"---\nsdk: static\n---\n\nCheck out the configuration reference at URL\n",
    "index.html": b"<h1>Welcome to your static Space!</h1>",
    "style.css": b"",
}


def is_large(path):
    return path.endswith((".parquet", ".safetensors"))


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def entry(path, data):
    blob = hashlib.sha1(b"blob %d\0%s" % (len(data), data)).hexdigest()
    found = {"type": "file", "path": path, "size": len(data), "oid": blob}
    if is_large(path):
        found |= {
            "oid": "0" * 40,
            "lfs": {"oid": sha256(data), "size": len(data), "pointerSize": 1},
        }
    return found


@dataclass
class Repo:
    private: bool
    files: dict
    commits: list = field(default_factory=list)
    protected: bool = False

    @property
    def sha(self):
        return sha256(repr(sorted((p, sha256(d)) for p, d in self.files.items())).encode())[:40]


class Refusal(Exception):
    def __init__(self, status, code=""):
        self.answer = status, {"error": code or "refused"}, {"X-Error-Code": code}


class FakeHub:
    """`faults` maps a part of a request's line to what its next requests get: a status, "drop"
    (the connection ends within the body), "mute" (it is done, but never answered), or a whole
    answer as (status, body, headers)."""

    def __init__(self):
        self.repos, self.large, self.requests, self.faults, self.url = {}, {}, [], {}, None
        self.scopes = {}  # a user's or a repository's name → permissions

    def add(self, kind, name, private=False, **files):
        self.repos[kind, name] = Repo(private, {".gitattributes": b"", **files})
        return self.repos[kind, name]

    def fault_for(self, line):
        return next(
            (left.pop(0) for part, left in self.faults.items() if part in line and left), None
        )

    def answer(self, method, path, headers, body):
        token = headers.get("Authorization", "").removeprefix("Bearer ")
        if token not in ("", WRITE_TOKEN, READ_TOKEN, FINE_TOKEN):
            raise Refusal(401)
        for methods, pattern, respond, writes in (
            ("GET", "/api/whoami-v2", lambda: self.whoami(token), False),
            ("POST", "/api/validate-yaml", lambda: self.validate(body, headers), False),
            ("POST", "/api/repos/create", lambda: self.create(json.loads(body)), True),
            ("PUT", r"/large/\w+", lambda: self.store(body), False),
            ("POST", rf"/api/{_REPO}/preupload/.+", lambda r: self.preupload(body), True),
            ("POST", rf"/api/{_REPO}/commit/.+", lambda r: self.commit(r, body), True),
            ("PUT", rf"/api/{_REPO}/settings", lambda r: self.settings(r, body), True),
            ("POST", rf"{_WEB}\.git/info/lfs/objects/batch", lambda r: self.batch(body), True),
            ("POST", rf"/api/{_REPO}/paths-info/.+", lambda r: self.paths(r, body), False),
            ("GET", rf"/api/{_REPO}/auth-check/write", lambda r: (200, {}, {}), True),
            ("GET", rf"/api/{_REPO}/xet-write-token/.+", lambda r: self.xet_token(), True),
            ("GET", rf"/api/{_REPO}/tree/[^/]+/?(?P<path>.*)", self.tree, False),
            ("GET", rf"/api/{_REPO}(?:/revision/.+)?", self.info, False),
            ("GET HEAD", rf"{_WEB}/resolve/[^/]+/(?P<path>.+)", self.resolve, False),
        ):
            if method in methods and (match := re.fullmatch(pattern, path)):
                found = match.groupdict()
                if writes and not self.may_write(token, found.get("name", "ns/new")):
                    raise Refusal(403 if token else 401)
                if not found:
                    return respond()
                repo = self.repos.get((found.pop("kind") or "model", found.pop("name")))
                if repo is None or (repo.private and not token):
                    raise Refusal(404 if token else 401, "RepoNotFound")
                return respond(repo, **found)
        raise Refusal(404)

    def may_write(self, token, name):
        rights = [*self.scopes.get(name, ()), *self.scopes.get(name.split("/")[0], ())]
        return token == WRITE_TOKEN or (token == FINE_TOKEN and "repo.write" in rights)

    def whoami(self, token):
        access = {"role": {WRITE_TOKEN: "write", FINE_TOKEN: "fineGrained"}.get(token, "read")}
        if token == FINE_TOKEN:
            scoped = [{"entity": {"name": n}, "permissions": p} for n, p in self.scopes.items()]
            access["fineGrained"] = {"global": [], "scoped": scoped}
        return 200, {"name": "ns", "orgs": [{"name": "Lab"}], "auth": {"accessToken": access}}, {}

    def xet_token(self):
        """Xet storage is at this address too, and only ever refuses."""
        access = {"casUrl": self.url, "accessToken": WRITE_TOKEN, "exp": 2**32}
        names = ("X-Xet-Cas-Url", "X-Xet-Access-Token", "X-Xet-Token-Expiration")
        return 200, access, dict(zip(names, access.values(), strict=True))

    def validate(self, body, headers):
        if RepoCard(json.loads(body)["content"]).data.to_dict()["license"] in LICENCES:
            return 200, {}, {}
        said = f'"license" must be one of [{", ".join(LICENCES)}]'
        is_plain = headers["Accept"] == "text/plain"
        return 400, said.encode() if is_plain else {"errors": [{"message": said}]}, {}

    def create(self, asked):
        kind, name = asked.get("type", "model"), f"{asked['organization']}/{asked['name']}"
        if kind == "space" and asked["sdk"] != "static":
            raise Refusal(402)
        status = 409 if (kind, name) in self.repos else 200
        if status == 200:
            private = asked.get("visibility") == "private"
            self.add(kind, name, private, **(_NEW_SPACE if kind == "space" else {}))
        return status, {"url": f"{self.url}/{'' if kind == 'model' else kind + 's/'}{name}"}, {}

    def settings(self, repo, body):
        repo.private, repo.protected = json.loads(body)["visibility"] == "private", False
        return 200, {}, {}

    def preupload(self, body):
        paths = [file["path"] for file in json.loads(body)["files"]]
        modes = {path: "lfs" if is_large(path) else "regular" for path in paths}
        files = [
            {"path": p, "uploadMode": mode, "shouldIgnore": False} for p, mode in modes.items()
        ]
        return 200, {"files": files}, {}

    def batch(self, body):
        objects = json.loads(body)["objects"]
        for wanted in objects:
            if wanted["oid"] not in self.large:
                wanted["actions"] = {"upload": {"href": f"{self.url}/large/{wanted['oid']}"}}
        return 200, {"objects": objects}, {}

    def store(self, body):
        self.large[sha256(body)] = body
        return 200, {}, {}

    def commit(self, repo, body):
        header, *changes = map(json.loads, body.splitlines())
        if header["value"]["parentCommit"] != repo.sha:
            raise Refusal(412)
        files = dict(repo.files)
        for key, value in ((change["key"], change["value"]) for change in changes):
            if key == "deletedFile":
                del files[value["path"]]
            elif key == "lfsFile":
                files[value["path"]] = self.large[value["oid"]]
            else:
                files[value["path"]] = base64.b64decode(value["content"])
        repo.files = files
        repo.commits.append(header["value"]["summary"])
        return 200, {"commitUrl": f"{self.url}/a/b/commit/{repo.sha}", "commitOid": repo.sha}, {}

    def info(self, repo):
        found = {"id": "a/b", "sha": repo.sha, "private": repo.private}
        if repo.protected:
            found |= {"private": True, "visibility": "protected"}
        if "README.md" in repo.files:
            found["cardData"] = RepoCard(repo.files["README.md"].decode()).data.to_dict()
        return 200, found | {"siblings": [{"rfilename": path} for path in repo.files]}, {}

    def _entries(self, repo):
        folders = {path.rpartition("/")[0] for path in repo.files} - {""}
        entries = [{"type": "directory", "path": folder, "oid": "0" * 40} for folder in folders]
        return entries + [entry(*file) for file in repo.files.items()]

    def tree(self, repo, path):
        found = [e for e in self._entries(repo) if not path or e["path"].startswith(f"{path}/")]
        if not found:
            raise Refusal(404, "EntryNotFound")
        return 200, found, {}

    def paths(self, repo, body):
        return 200, [e for e in self._entries(repo) if f"={e['path']}&" in unquote(body) + "&"], {}

    def resolve(self, repo, path):
        if path not in repo.files:
            raise Refusal(404, "EntryNotFound")
        data = repo.files[path]
        return 200, data, {"ETag": f'"{sha256(data)}"', "X-Repo-Commit": repo.sha}


@contextlib.contextmanager
def fake_hub():
    hub = FakeHub()

    class Handler(http.server.BaseHTTPRequestHandler):
        def respond(self):
            path, length = (
                unquote(urlsplit(self.path).path),
                int(self.headers["Content-Length"] or 0),
            )
            hub.requests.append(line := f"{self.command} {path}")
            fault = hub.fault_for(line)
            body = self.rfile.read(length // 2 if fault == "drop" else length)
            if fault == "drop":
                return
            try:
                if isinstance(fault, int):
                    # Not JSON, and with the token in it, as a careless proxy would answer.
                    said = f"failed for {self.headers['Authorization']}"
                    status, data, headers = fault, said.encode(), {"X-Error-Message": said}
                elif isinstance(fault, tuple):
                    status, data, headers = fault
                else:
                    status, data, headers = hub.answer(self.command, path, self.headers, body)
            except Refusal as refusal:
                status, data, headers = refusal.answer
            if fault != "mute":
                self.send(status, data, headers)

        def send(self, status, data, headers):
            if not isinstance(data, bytes):
                data, headers = (
                    json.dumps(data).encode(),
                    headers | {"Content-Type": "application/json"},
                )
            if status == 200 and (
                span := re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers["Range"] or "")
            ):
                status, data = 206, data[int(span[1]) : int(span[2] or len(data)) + 1]
            self.send_response(status)
            for name, value in (headers | {"Content-Length": len(data)}).items():
                self.send_header(name, str(value))
            self.end_headers()
            if self.command != "HEAD":
                self.wfile.write(data)

        do_GET = do_HEAD = do_POST = do_PUT = respond

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        hub.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield hub
        finally:
            server.shutdown()
