"""What the tests in tests/cli, tests/tsan, tests/pmu and tests/bench share."""
