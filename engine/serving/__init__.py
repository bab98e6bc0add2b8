"""The ZeroMQ server, its clients, and the streams that join filters over ZeroMQ."""
