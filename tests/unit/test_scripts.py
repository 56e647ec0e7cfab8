"""Which words of a script are commands."""

import pytest

from ucxx_build.plan.images import release_in
from ucxx_build.source.scripts import calls_of
from ucxx_build.source.tree import PLAIN, SourceFile


def calls(text, script="ci/a.sh", **others):
    texts = {script: text} | {f"{name}.sh": body for name, body in others.items()}
    return calls_of({n: SourceFile.of(PLAIN, t.encode()) for n, t in texts.items()}, script)


@pytest.mark.parametrize(
    "prose",
    [
        'echo "Building (conda is not needed)"',
        "echo 'first; conda next'",
        "echo $'it\\'s (conda again)'",
        'echo "a \\" (conda b"',
        'echo "two\nconda lines"',
        'echo "$(date) (conda too)"',
        "true # it's not; conda here",
        "cat <<END\nconda isn't run\nEND",
        "cat <<-'END' >file\n\tconda\n\tEND",
        'echo "please install twine"',
    ],
)
def test_prose_neither_calls_a_tool_nor_hides_the_next_call(prose):
    assert calls(f"{prose}\ntwine check\n").tools == {"twine"}


@pytest.mark.parametrize(
    "code",
    [
        'X="$(conda info)"',
        'echo "a $(echo "b c"; conda info) d"',
        'NAME="a b" conda list',
        'echo "# no comment"; conda list',
        'echo "${#list[@]}" $#; conda list',
        "cat <<END | conda run\ntext\nEND",
        "cat <<<word\nconda list\nword",
        "X=`conda info`",
    ],
)
def test_a_call_beside_or_inside_quotes_is_found(code):
    assert calls(code).tools == {"conda"}


def test_a_quoted_path_is_followed_but_a_mention_is_not():
    text = 'source "$(dirname "$0")/b.sh"; echo "see c.sh for more"'
    assert calls(text, "a.sh", b="twine check", c="conda list").tools == {"twine"}


@pytest.mark.parametrize(
    ("name", "release"),
    [
        ("rapidsai/ci-conda:26.06-cuda12.9.1-rockylinux8-py3.11", "26.06"),
        ("registry.example:5000/ucx/rapidsai-ci-conda:26.12@sha256:00", "26.12"),
        ("rapidsai/ci-conda:latest", ""),
        ("ucxx-build-wheel:locked-py3.11", ""),
    ],
)
def test_the_release_of_an_image_is_read_from_its_tag(name, release):
    assert release_in(name) == release
