"""The code that runs inside WebAssembly with `sandbox.inside`. The grader never imports it."""
