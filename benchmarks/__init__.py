# Importing it turns off ONNX Runtime's telemetry, which has to come first.
import adwatch.models  # noqa: F401
