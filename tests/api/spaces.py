"""Small spaces, whose every row is known to the tests."""

from tests.support import publish, publish_vectors, random_vectors, write_vectors

_ENGLISH = """the to a man woman king queen dog dogs cat cats coffee tea milk hot ice cream
    ice_cream icecream lead singer vitamin c c++ c# 1984 2001 ##_hours café cafe हिंदी हद 😂
    friendly unfriendly give example house boat 100% 100_percent 1000 % _ -1"""
ENGLISH = random_vectors([*_ENGLISH.split(), *(f"filler{n}x" for n in range(9))], seed=1)
ENGLISH["dogs"] = ENGLISH["dog"] + 0.1 * ENGLISH["dogs"]
ENGLISH["cats"] = ENGLISH["cat"] + 0.1 * ENGLISH["cats"]
ENGLISH["cold"] = -ENGLISH["hot"]

GERMAN = random_vectors(["hund", "katze", "kaffee", "strasse", "frau", "königin", "haus"], seed=2)
GERMAN["hund"] = ENGLISH["dog"] + 0.1 * GERMAN["hund"]

KEYS = random_vectors(["SKU-1", "sku-1", "SKU_2", "Dogs", "dog", "a/b/n"], dimensions=3)


def publish_small_spaces(data):
    german = {f"/c/de/{name}": vector for name, vector in GERMAN.items()}
    publish_vectors(data, ENGLISH | german, "words")
    publish_vectors(data, KEYS, "keys", terms="verbatim")
    publish_vectors(data, random_vectors(["/c/fr/eau", "/c/fr/feu"]), "french")
    lemmas = random_vectors(["Giving_an_example", "dogs", "24_hours", "the", "cat"])
    publish_vectors(data, lemmas, "lemmas", terms="lemmas")
    _publish_graph_space(data)


def _publish_graph_space(data):
    """Two unranked sources and a graph, in which `beverage` has many edges and `mocha` has one."""
    drinks = ["coffee", "tea", "milk", "juice"]
    edges = [("beverage", drink) for drink in drinks] + [("mocha", "coffee")]
    graph = data / "drinks.csv"
    graph.write_text("start,end\n" + "".join(f"{start},{end}\n" for start, end in edges))
    shared = [*drinks, *(f"filler{n}x" for n in range(30))]
    tokens = {"first": [*shared, "Coffee", "cocoa"], "second": shared}
    sources = [
        {
            "name": name,
            "ranked": False,
            "file": write_vectors(data / f"{name}.txt", random_vectors(tokens[name], seed=seed)),
        }
        for seed, name in enumerate(tokens)
    ]
    publish(data, "graph", sources=sources, graphs=[{"file": str(graph), "curated": False}])
