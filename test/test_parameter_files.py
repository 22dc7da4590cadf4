import pytest

from planner_loop_ros.config.parameter_files import build_settings, read_parameters
from planner_loop_ros.core.errors import BadInput


@pytest.fixture
def load(tmp_path):
    def load(text, node="planner", namespace="", encoding="utf-8"):
        (tmp_path / "params.yaml").write_bytes(text.encode(encoding))
        return build_settings(read_parameters(tmp_path / "params.yaml", node, namespace))

    return load


@pytest.mark.parametrize(
    "text",
    [
        "/**:\n  ros__parameters:\n    budget: {max_seconds: 50}\n    use_sim_time: true",
        "/**:\r\n  ros__parameters:\r\n    Budget.Max_Seconds: 5e1\r\n",
        "planner: {ros__parameters: {budget.max_seconds: '50'}}\nrviz: {ros__parameters: {x: 1}}",
        "budget:\n  max_seconds: 50.0",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_as_people_type_them(load, text, encoding):
    assert load(text, encoding=encoding).budget.max_seconds == 50.0


def test_whole_numbers_may_stand_among_floats(load):
    settings = load("places: {Red Bowl: {at: [0.5, 0], size: [1, 0.2]}}")
    assert (settings.places["red bowl"].at, settings.clear_into) == ((0.5, 0.0), "red bowl")


def test_each_cell_reads_its_own_section(load):
    text = "/left/**: {ros__parameters: {arm.speed: 0.2}}\n"
    text += "/right/*: {ros__parameters: {arm.speed: 0.3}}"
    assert [load(text, "skills", side).arm.speed for side in ("/left", "/right")] == [0.2, 0.3]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("budget: {max_skil_calls: 3}", "did you mean 'max_skill_calls'"),
        ("budget: {max_skill_calls: 0}", "at least 1"),
        ("budget: {max_seconds: -5}", "at least"),
        ("budget: {max_seconds: .nan}", "must be a number"),
        ("budget: {max_skill_calls: 2.5}", "whole number"),
        ("arm: {speed: 0}", "at least 0.01"),
        ("arm: {speed: 50}", "at most 1"),
        ("budget: {max_seconds: 5, max_seconds: 6}", "twice"),
        ("budget: {max_seconds: 5}\nbudget.max_seconds: 6", "twice"),
        ("planer: {ros__parameters: {arm.speed: 0.2}}", "did you mean 'planner'"),
        ("/left/planner: {ros__parameters: {arm.speed: 0.2}}", "matches none"),
        ("/**: {ros_parameters: {arm.speed: 0.2}}", "two underscores"),
        ("/**:\n  ros__parameters:\n  arm.speed: 0.2", "indentation"),
        ("a: &a {b: *a}", "inside its own anchor"),
        ("? budget.max_seconds" + ".a" * 5000 + "\n: 1", "levels deep"),
        ("x" * 300_000, "256 KiB"),
        ("", "key: value"),
    ],
    ids=lambda value: value[:30],
)
def test_mistakes_are_named(load, text, message):
    with pytest.raises(BadInput, match=message):
        load(text)
