"""OTGAN, the dehazing GAN that works on Krawtchouk moments."""
