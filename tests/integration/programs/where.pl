# Usage: perl where.pl PORT|SOCKET
# A web server that names its job and image. It needs only what Debian's perl-base has.
use strict;
use warnings;
use IO::Socket::INET;
use IO::Socket::UNIX;

my ($address) = @ARGV;
my $server = $address =~ m{^/}
	? IO::Socket::UNIX->new(Local => $address, Listen => 8)
	: IO::Socket::INET->new(LocalAddr => "127.0.0.1:$address", Listen => 8, ReuseAddr => 1);
die "cannot bind $address: $!\n" unless $server;
my $image = `cat /etc/devssh-image`;

print STDERR "listening\n";
while (my $client = $server->accept) {
	while (<$client>) { last if $_ eq "\r\n" }
	print $client "HTTP/1.0 200 OK\r\n\r\njob $ENV{SLURM_JOB_ID} in $image";
}
