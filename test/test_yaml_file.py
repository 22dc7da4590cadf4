import pytest

from planner_loop_ros.config.yaml_file import MAX_YAML_DEPTH, parse_yaml
from planner_loop_ros.core.errors import BadInput


def anchors(first, template, levels):
    """Each level is `template`, with `@` standing for the level before."""
    later = (f"- &a{n + 1} {template.replace('@', f'*a{n}')}" for n in range(levels))
    return "\n".join(["predicates:", f"- &a0 {first}", *later])


NESTED_ALIASES = anchors("x", "[@,@,@,@,@,@,@,@,@]", 10)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (NESTED_ALIASES, "aliases expand"),
        (anchors("{x: 1}", "{<<: [@,@,@,@,@,@,@,@,@]}", 10), "aliases expand"),
        (anchors("x" * 100_000, "[@,@,@,@,@,@,@,@,@]", 1), "aliases expand"),
        (anchors("x", "[@]", 2000), "levels deep"),
        ("[" * 400 + "]" * 400, "levels deep"),
        ("{a: " * 50_000, "levels deep"),
        ("&a [*a]", "inside its own anchor"),
    ],
    ids=["lists", "merges", "long text", "chain", "deep list", "deep mapping", "cycle"],
)
def test_what_would_hang_or_overflow_a_reader_is_refused(text, cause):
    with pytest.raises(BadInput, match=rf"the goal is refused at line \d+: .*{cause}"):
        parse_yaml(text, "the goal")


def test_ordinary_aliases_and_nesting_are_read():
    text = "a: &block {size: [1, 2]}\nb: {<<: *block, color: red}\nc: *block"
    block = {"size": [1, 2]}
    assert parse_yaml(text, "") == {"a": block, "b": block | {"color": "red"}, "c": block}
    deepest = "[" * MAX_YAML_DEPTH + "]" * MAX_YAML_DEPTH
    assert repr(parse_yaml(deepest, "")) == deepest
