"""Runs `perfwrap report`, to test what it reads and what it writes."""

import json

from helpers.programs import perfwrap
from helpers.reading import parse_result, validator


def report(*arguments, **options):
    return parse_result(perfwrap("report", "--format", "json", *arguments, **options).stdout)


def content_bytes(content):
    if isinstance(content, dict | list):
        content = json.dumps(content)
    return content.encode() if isinstance(content, str) else content


def read(content, *arguments):
    """The result for text, bytes or a JSON value on standard input."""
    return report("-", *arguments, input=content_bytes(content), text=False)


def refusal(content, *arguments):
    """The message with which `report` turns that content down."""
    done = perfwrap("report", "-", *arguments, input=content_bytes(content), text=False, status=2)
    assert not done.stdout
    return done.stderr.decode()


def render(made, *arguments, **options):
    """Runs `report` on a result from helpers.results, which must fit the schema."""
    validator().validate(made)
    return perfwrap("report", "-", *arguments, input=json.dumps(made), encoding="utf-8", **options)


def export(made, form, **options):
    return render(made, "--format", form, **options).stdout
