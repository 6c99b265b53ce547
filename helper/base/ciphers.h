/* The ciphers that clients are told to use. */
#pragma once

/*
 * AES-GCM is the fastest on any recent CPU. The list is spelt out because "^" needs OpenSSH 8.2,
 * and has no ChaCha20 because a client in FIPS mode would reject it.
 */
#define SSH_CIPHERS "aes128-gcm@openssh.com,aes256-gcm@openssh.com,aes128-ctr,aes192-ctr,aes256-ctr"
