"""The `sound` protocol: estimates that hold on new patients."""
