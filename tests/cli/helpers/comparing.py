"""Looks into the JSON of `compare`."""


def row(comparison, name):
    (found,) = (each for each in comparison["rows"] if each["metric"] == name)
    return found


def verdicts(comparison, key="metric"):
    return {each[key]: each["verdict"] for each in comparison["rows"]}
