"""Every route, option and command, one request at a time, on the starter and on a large space."""

import http.client
import json
import random
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from urllib.parse import quote, urlencode

from app.store.build import Build
from app.store.folder import DataFolder
from benchmarks.speed.processes import METAEMBED, cost, heading, ours, row, serving, settle

Request = tuple[str, str | None]  # a path, and the body of a POST
_BASELINE = "`/neighbors`, searched"


def cases(names: list[str]) -> dict[str, Callable[[], Request]]:
    draw = random.Random(7)
    words = [name for name in names[:20_000] if name.isalpha() and len(name) > 4]

    def word() -> str:
        return draw.choice(words)

    def rare() -> str:
        return draw.choice(names[len(names) // 2 :])

    def typo() -> str:
        return f"{(w := word())[:2]}q{w[2:]}"

    def many(count: int) -> list[str]:
        return [word() for _ in range(count)]

    def get(route: str, **query: object) -> Request:
        return f"{route}?{urlencode(query, doseq=True)}", None

    def post(route: str, **body: object) -> Request:
        return route, json.dumps(body)

    def neighbors(**options: object) -> Callable[[], Request]:
        return lambda: get("/neighbors", term=rare(), **options)

    def abc() -> dict[str, str]:
        return {"a": word(), "b": word(), "c": word()}

    return {
        _BASELINE: neighbors(),
        "`/neighbors`, stored": lambda: get("/neighbors", term=word()),
        "… `k=100`": neighbors(k=100),
        "… `k=1000`": neighbors(k=1000),
        "… `max_rank=1000`": neighbors(max_rank=1000),
        "… `max_rank=30000`": neighbors(max_rank=30_000),
        "… `distinct`": neighbors(distinct=True),
        "… `fringe`": neighbors(fringe=True),
        "… `min_similarity=0.5`": neighbors(min_similarity=0.5),
        "… `order=similarity`": neighbors(order="similarity"),
        "… `offensive`": neighbors(offensive=True),
        "… `pos=noun`": neighbors(pos="noun"),
        "… `pos=verb`": neighbors(pos="verb"),
        "… 20 to `exclude`": lambda: get("/neighbors", term=rare(), exclude=many(20)),
        "… `relation=synonym`": lambda: get("/neighbors", term=word(), relation="synonym"),
        "… `relation=narrower`": lambda: get("/neighbors", term=word(), relation="narrower"),
        "… `exact`": neighbors(exact=True),
        "… 100 `candidates`": lambda: get("/neighbors", term=rare(), candidates=many(100)),
        "… 5 `positive`, 2 `negative`": lambda: get(
            "/neighbors", positive=many(5), negative=many(2)
        ),
        "… batch of 100": lambda: post(
            "/neighbors", queries=[{"term": rare()} for _ in range(100)]
        ),
        "`/analogy`": lambda: get("/analogy", **abc()),
        "… `cosmul`": lambda: get("/analogy", **abc(), method="cosmul"),
        "… batch of 100 analogies": lambda: post("/analogy", queries=[abc() for _ in range(100)]),
        "`/vector`": lambda: get("/vector", term=rare()),
        "… by lemma": lambda: get("/vector", term=f"the {word()}"),
        "… phrase of 20 words": lambda: get("/vector", term=" ".join(many(20))),
        "… `guess`, a typo": lambda: get("/vector", term=typo(), lookup="guess"),
        "… `guess`, a compound": lambda: get("/vector", term=word() + word(), lookup="guess"),
        "… 404 with suggestions": lambda: get("/vector", term=typo()),
        "… batch of 1,000": lambda: post("/vector", queries=[{"term": w} for w in many(1000)]),
        "`/similarity`": lambda: get("/similarity", a=rare(), b=rare()),
        "… `rank`": lambda: get("/similarity", a=word(), b=word(), rank=True),
        "… batch of 1,000 pairs": lambda: post(
            "/similarity", queries=[{"a": word(), "b": w} for w in many(1000)]
        ),
        "… sets of 10": lambda: get("/similarity/sets", a=many(10), b=many(10)),
        "… matrix of 100": lambda: get("/similarity/matrix", terms=many(100)),
        "`/odd-one-out`": lambda: get("/odd-one-out", terms=many(5)),
        "`/terms`, one letter": lambda: get("/terms", prefix=word()[:1]),
        "`/terms`, four letters": lambda: get("/terms", prefix=word()[:4]),
        "`/terms/describe`": lambda: get("/terms/describe", term=rare()),
        "`/related`": lambda: get(f"/related/c/en/{quote(word())}"),
        "`/relatedness`": lambda: get("/relatedness", node1=word(), node2=word()),
        "`/v1/embeddings`, 200 words": lambda: post(
            "/v1/embeddings", model="", input=" ".join(many(200))
        ),
        "`/spaces`": lambda: get("/spaces"),
    }


def measure(work: Path) -> None:
    starter = cost(METAEMBED, "build", "starter", "--force", "--data", work / "starter")
    small, large = _requests(work / "starter", "starter"), _requests(work / "ensemble", "ensemble")
    heading("Median time of one request", "Starter", "Ensemble", "Against a search")
    for name, seconds in large.items():
        row(
            name,
            f"{small[name] * 1e3:.2f} ms",
            f"{seconds * 1e3:.2f} ms",
            f"{seconds / large[_BASELINE]:.1f}x",
        )

    heading("Command", "Starter", "Ensemble")
    row("`--help`", f"{cost(METAEMBED, '--help').seconds:.2f} s", "")
    row("`build`", f"{starter.seconds:.1f} s", "")
    row(
        "`build`, unchanged",
        f"{cost(METAEMBED, 'build', 'starter', '--data', work / 'starter').seconds:.2f} s",
        "",
    )
    small, large = _commands(work / "starter", "starter"), _commands(work / "ensemble", "ensemble")
    for name, seconds in large.items():
        row(name, f"{small[name]:.2f} s", f"{seconds:.2f} s")


def _names(data: Path, space: str) -> list[str]:
    build = Build(DataFolder(data).current(space))
    return [entry.term.name for entry in build.entries(build.by_frequency("en").tolist())]


def _requests(data: Path, space: str) -> dict[str, float]:
    with serving(ours(data), "/health") as server:
        settle(server)
        connection = http.client.HTTPConnection(server.url.removeprefix("http://"))

        def timed(path: str, body: str | None) -> float:
            started = time.perf_counter()
            connection.request("POST" if body else "GET", path, body and body.encode())
            (response := connection.getresponse()).read()
            assert response.status in (200, 404), (path, response.status)
            return time.perf_counter() - started

        makers = cases(_names(data, space)).items()
        return {name: statistics.median(timed(*make()) for _ in range(60)) for name, make in makers}


def _commands(data: Path, space: str) -> dict[str, float]:
    draw, words = random.Random(7), [n for n in _names(data, space)[:20_000] if n.isalpha()]
    pairs, analogies = data / "pairs.tsv", data / "analogies.txt"
    pairs.write_text(
        "".join("{}\t{}\t{}\n".format(*draw.sample(words, 2), n % 10) for n in range(3_000))
    )
    analogies.write_text(
        ": random\n" + "".join(" ".join(draw.sample(words, 4)) + "\n" for _ in range(2_000))
    )
    exports = {suffix: data / f"export{suffix}" for suffix in (".txt", ".bin", ".parquet", ".tsv")}
    commands: dict[str, list[str | Path]] = {
        "`list`": ["list"],
        "`verify`": ["verify", space],
        "`evaluate`, 3,000 pairs": ["evaluate", space, "--benchmark", pairs],
        "`evaluate`, 2,000 analogies": ["evaluate", space, "--benchmark", analogies],
        **{f"`export`, `{suffix}`": ["export", space, file] for suffix, file in exports.items()},
    }
    seconds = {
        name: cost(METAEMBED, *command, "--data", data).seconds
        for name, command in commands.items()
    }
    for file in data.glob("export.*"):
        file.unlink()
    return seconds
