FROM python:3.11.13-slim-bookworm

# The CPU build first, or pip would bring gigabytes of CUDA libraries.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
RUN pip install --no-cache-dir torch --index-url "$TORCH_INDEX"

COPY pyproject.toml README.md /source/
COPY minutestream /source/minutestream
RUN pip install --no-cache-dir /source && rm -r /source

# The encoder is in the image, so that a worker needs no network but the broker's and the store's.
ARG HF_ENDPOINT=https://huggingface.co
RUN HF_HOME=/tmp/hub minutestream models fetch /opt/encoder && chmod -R a+rX /opt/encoder && rm -r /tmp/hub

RUN useradd --create-home --uid 10001 minutestream
USER minutestream
WORKDIR /home/minutestream
ENV MINUTESTREAM_ENCODER=/opt/encoder MINUTESTREAM_METRICS=0.0.0.0:9464
EXPOSE 9464
ENTRYPOINT ["minutestream"]
CMD ["worker"]
