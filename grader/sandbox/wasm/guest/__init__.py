"""What runs inside WebAssembly besides `sandbox.inside`. The grader never imports it."""
