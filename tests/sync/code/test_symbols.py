import pytest

from jarvis_core.project import Checkout
from jarvis_sync.code import symbols
from jarvis_sync.git.repository import Repository
from tests.support.world import Machine

FILES = {
    "a.py": (
        "from x import total\n\nLIMIT = [\n    1,\n]\n\n\ndef other(total):\n    pass\n\n\n"
        "class Cart(Base):\n    @cached\n    def total(self):\n        return 1\n\n"
        "    # The next one.\n    def total_size(self):\n        return 2\n\n\nX = 1\n"
    ),
    "a.go": "package a\n\nfunc (c *Cart) Total(\n\tn int,\n) int {\n\treturn n\n}\n\n// B.\nfunc B() {}\n",
    "a.ts": (
        "import { total } from 'x';\nexport class Cart {\n  async total(n: number): Promise<void> {\n"
        "    if (n) {\n      go();\n    }\n  }\n\n  size() {\n  }\n}\nexport const tax = () => {\n  go();\n};\n/**\n * Next.\n */\n"
    ),
    "a.c": "int\nmain(void)\n{\n\tgo();\nout:\n\treturn 0;\n}\n\nint b;\n",
    "b.py": 'def a():\n    b = """\ntext\n"""\n    c()\n\n@mark(\n    1,\n)\ndef d(): ...\n',
    "c.py": "def a():\n    return \"`\"  # or '''\n\nb = [\n    1,\n]\ndef c(): ...\n",
    "b.go": "package a\n\nfunc A() {\n\tb(`\n}\n`, `c\n`)\n}\n\nfunc D() {}\n",
    "a.rs": "use a;\n#[derive(Debug)]\npub struct Cart {\n    n: u8,\n}\n",
    "a.rb": "class Cart\n  def total\n    1\n  end\nend\n",
    "a.yml": "jobs:\n  build:\n    a: 1\n  test:\n    a: 2\n",
    "a.md": "# Guide\n\n## Setup\n\nRun it.\n\n## Use\n",
}


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    clone = Machine(tmp_path_factory.mktemp("symbols") / "home").repository()
    clone.commit(FILES)
    return Repository(Checkout.around(clone.root))


@pytest.mark.parametrize(
    ("anchor", "first", "last"),
    [
        ("a.py#total", 13, 15),
        ("a.py#Cart.total_size", 18, 19),
        ("a.py#Cart", 12, 19),
        ("a.py#LIMIT", 3, 5),
        ("a.py#Base", 1, 0),
        ("a.py#Cart.other", 1, 0),
        ("b.py#a", 1, 5),
        ("b.py#d", 7, 10),
        ("c.py#a", 1, 2),
        ("c.py#c", 7, 7),
        ("b.go#A", 3, 8),
        ("a.rs#Cart", 2, 5),
        ("a.go#Total", 3, 7),
        ("a.go#Cart.Total", 3, 7),
        ("a.ts#total", 3, 7),
        ("a.ts#tax()", 12, 14),
        ("a.c#main", 2, 7),
        ("a.rb#Cart#total", 2, 4),
        ("a.yml#jobs.build", 2, 3),
        ("a.md#Setup", 3, 5),
        ("a.md#setup", 3, 5),
    ],
)
def test_a_symbol_is_its_own_lines(repository, anchor, first, last):
    path, _, symbol = anchor.partition("#")
    data = FILES[path].encode()
    found = symbols.lines_of(repository, repository.commit("HEAD"), path, data, symbol)
    assert found == data.split(b"\n")[first - 1 : last]
