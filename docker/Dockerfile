# Build from the project's root: docker build --file docker/Dockerfile --tag adwatch .

FROM python:3.11-slim-bookworm AS build
WORKDIR /source
COPY pyproject.toml README.md ./
COPY schemas schemas
COPY models models
COPY stream stream
COPY src src
RUN python -m venv --without-pip /opt/adwatch && python -m pip --python /opt/adwatch/bin/python install --no-cache-dir .

FROM python:3.11-slim-bookworm
COPY --from=build /opt/adwatch /opt/adwatch
# A new volume takes its owner from the folder that it is mounted on.
RUN useradd --uid 10001 --no-create-home adwatch && install -d -o adwatch -g adwatch -m 700 /state /backups
USER 10001
ENV PATH=/opt/adwatch/bin:$PATH PYTHONUNBUFFERED=1
ENTRYPOINT ["adwatch"]
CMD ["--help"]
