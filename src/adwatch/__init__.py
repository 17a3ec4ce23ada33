"""A streaming monitor that turns classified ads into explained leads for human review."""
