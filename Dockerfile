FROM python:3.11-slim-bookworm

# More languages: --build-arg LANGUAGES="eng fra deu"
ARG LANGUAGES="eng"
RUN apt-get update \
    && apt-get install -y --no-install-recommends $(printf 'tesseract-ocr-%s ' $LANGUAGES) \
    && rm -rf /var/lib/apt/lists/*

COPY pyproject.toml requirements.lock README.md LICENSE /src/
COPY tocstream /src/tocstream
RUN pip install --no-cache-dir --constraint /src/requirements.lock '/src[s3]' && rm -rf /src

RUN useradd --create-home --uid 1000 tocstream && install -d -o tocstream /store /results
USER tocstream
ENTRYPOINT ["tocstream"]
