# ' # " # With no filter before PowerShell, this line closes any quote that a login script printed.
# Sets up this computer for "ssh JOB.@NAME@". It is all one block, so a copy that was cut short does nothing.
& {
    $ErrorActionPreference = 'Stop'
    $name, $cluster, $controller, $user, $login = '@NAME@', '@CLUSTER@', '@CONTROLLER@', '@USER@', '@LOGIN@'
    $knownHost = '@KNOWN_HOST@'
    # Each line of this script begins with a mark, which is no part of the settings.
    $settings = '@SETTINGS@' -split '\r?\n\S+ '
    $jobHosts = @(-split '@JOB_HOSTS@' | Where-Object { $_ })
    $ssh = [IO.Path]::Combine($HOME, '.ssh')
    $config = [IO.Path]::Combine($ssh, 'config')
    $dir = [IO.Path]::Combine($ssh, 'devssh')
    $conf = [IO.Path]::Combine($dir, "$name.conf")
    $include = 'Include devssh/*.conf'
    $heading = '# Written by devssh setup, which replaces it when run again.'
    $anyJob = "devssh-job.$name"
    $jobKey = $knownHost.Split(' ')[-1]
    $system = if ($env:ProgramData) { "$env:ProgramData\ssh" } else { '/etc/ssh' }
    $hostsFile = if ($env:SystemRoot) { "$env:SystemRoot\System32\drivers\etc\hosts" } else { '/etc/hosts' }
    $changes = [Collections.Generic.List[string]]::new()

    # Latin-1 maps each byte to itself, so a file keeps its encoding.
    $bytes = [Text.Encoding]::GetEncoding(28591)
    function Read-File($path) {
        if ([IO.File]::Exists($path)) { $bytes.GetString([IO.File]::ReadAllBytes($path)) } else { '' }
    }

    function Read-Lines($path) {
        try { [IO.File]::ReadAllLines($path) } catch { }
    }

    function Find-Files($directory, $pattern) {
        $path = [IO.Path]::Combine([WildcardPattern]::Escape($directory), $pattern)
        Get-Item -Force -ErrorAction Ignore $path | Where-Object { !$_.PSIsContainer } | ForEach-Object FullName
    }

    # What ssh makes of a name.

    # DEVSSH_SHARING keeps the Match lines of version 1.0.0 from connecting.
    function Get-Settings($hostName, $file = $config) {
        if (![IO.File]::Exists($file)) { $file = '/dev/null' }
        $env:DEVSSH_SHARING = 'yes'
        try { ssh -F $file -o CanonicalizeHostname=no -TG $hostName } finally { $env:DEVSSH_SHARING = $null }
    }

    # The values of those settings. $keys has a | between two.
    function Get-Values($keys, $hostName, $file = $config) {
        @(Get-Settings $hostName $file) -match "^($keys) " -replace '^\S+ ' -join "`n"
    }

    # How ssh gets there and logs in, without the host's own name.
    function Get-Way($hostName, $file = $config) {
        (Get-Values 'hostname|port|proxyjump|proxycommand|user|identityfile' $hostName $file) -replace [regex]::Escape($hostName)
    }

    function Test-LeadsToJobs($hostName, $file = $config) {
        (Get-Values proxycommand $hostName $file) -cmatch "devssh-resolve.*--suffix[= ]\.$([regex]::Escape($name))( |$)"
    }

    # Names that would clash.

    function Stop-ForClash($reason, $remedy) {
        throw "devssh: nothing was changed, as $reason; to give the jobs another name, add --name=NAME after `"devssh setup`"$remedy"
    }

    # Whether the file's jobs are reached as ours would be. A login node may have two names.
    function Test-ThisCluster($file) {
        $route = Get-Values proxycommand $anyJob $file
        if ($route -cnotmatch '(?<!\S)([^\s-]\S*) (env |\S*devssh-resolve )') { return $false }
        $itsLogin = $Matches[1]
        $itsCluster = if ($route -cmatch ' --clusters=(\S+)') { $Matches[1] } else { $name }
        $itsController = if ((Read-File $file) -cmatch '(?m)^# slurmctld: (\S+)') { $Matches[1] } else { $controller }
        $address = 'hostname|port|proxyjump|proxycommand'
        (Get-Values user $anyJob $file) -ceq $user -and $itsCluster -ceq $cluster -and $itsController -ceq $controller -and
            (Get-Values $address $itsLogin) -ceq (Get-Values $address $login)
    }

    # Whether this computer has a way of its own to every host whose name ends so.
    function Test-DomainIsTaken {
        (Get-Mentions) -contains "host *.$name" -or (Get-Way $anyJob) -cnotin (Get-Way "$anyJob-not"), (Get-Way $anyJob '')
    }

    function Assert-NameIsFree {
        $other = "JOB.$name leads to another cluster, login node or user already"
        if ([IO.File]::Exists($conf)) {
            if (@(Read-Lines $conf)[0] -cne $heading) { Stop-ForClash "devssh did not write $conf" }
            if (!(Test-ThisCluster $conf)) { Stop-ForClash $other "; or, to replace that, first remove $conf" }
        } elseif (Test-LeadsToJobs $anyJob) {
            if (!(Test-ThisCluster $config)) { Stop-ForClash $other "; or, to replace that, first remove its lines from $config" }
        } elseif ((Get-Values hostname $login) -like "*.$name") {
            Stop-ForClash "the login node's own domain ends in .$name"
        } elseif (Test-DomainIsTaken) {
            Stop-ForClash "other hosts' names end in .$name"
        }
    }

    function Select-Names($kind, $words) {
        @($words) -split '[][\s,!@:=;()|&"'']+' -like "?*.$name" -notmatch '^[-.]|%' | ForEach-Object { "$kind $_" }
    }

    # "host NAME" for each name that has an address, a route or a user of its own, and "named NAME" for each
    # that is mentioned, in the file and in all that it includes. Relative paths start from $base.
    function Read-Names($file, $base) {
        if ($file -eq $conf) { return }
        $block = @()
        foreach ($line in Read-Lines $file) {
            if ($line -notmatch '^\s*([a-z]+)\s*=?(.*)') { continue }
            $keyword, $text = $Matches[1, 2]
            $words = @(foreach ($word in [regex]::Matches($text, '("[^"]*"|''[^'']*''|\\ |\S)+')) {
                if ($word.Value.StartsWith('#')) { break }
                $word.Value -replace '["'']|\\(?= )'
            })
            # What a block sets is not for the names that it leaves out.
            if ($keyword -in 'Host', 'Match') { $block = $words -replace '![^,]*' }
            if ($keyword -in 'Host', 'Match', 'HostName', 'ProxyJump', 'ProxyCommand') { Select-Names named $words }
            if ($keyword -eq 'HostName' -and $words[0] -cmatch '^%h(.+)') { Select-Names named ($block -replace '$', $Matches[1]) }
            if ($keyword -eq 'CanonicalDomains') { Select-Names host ($words -replace '^', '*.') }
            if ($keyword -in 'Port', 'ProxyJump' -or ($keyword -eq 'ProxyCommand' -and $text -notmatch 'devssh-resolve') -or
                ($keyword -eq 'User' -and $words[0] -cne $user) -or
                ($keyword -eq 'HostName' -and $words[0] -cne '%h' -and $words[0] -notlike "*.$name")) {
                Select-Names host $block
            }
            if ($keyword -ne 'Include') { continue }
            foreach ($path in $words) {
                $from = if ($path -cmatch '^(~|%d|\$\{HOME\})[/\\](.*)') { $path = $Matches[2]; $HOME } else { $base }
                Find-Files $from $path | ForEach-Object { Read-Names $_ $base }
            }
        }
    }

    # Such a line for all that this computer knows of the domain.
    function Get-Mentions {
        Read-Names $config $ssh
        Read-Names ([IO.Path]::Combine($system, 'ssh_config')) $system
        Select-Names host $login, (Get-Values proxyjump $login)
        Select-Names host (@(Read-Lines $hostsFile) -replace '#.*')
        $domain = [Net.NetworkInformation.IPGlobalProperties]::GetIPGlobalProperties().DomainName
        Select-Names host "*.$domain"
        $known = @(Read-Lines ([IO.Path]::Combine($ssh, 'known_hosts'))) + @(Read-Lines ([IO.Path]::Combine($system, 'ssh_known_hosts')))
        Select-Names host (@($known -notmatch '^#' -cnotlike "*$jobKey*") -replace '^(@\S+\s+)?(\S*).*', '$2')
    }

    # Whether ssh has met the host, with a key that is not the jobs'. Only ssh-keygen reads a hashed name.
    function Test-Known($hostName) {
        $file = [IO.Path]::Combine($ssh, 'known_hosts')
        [IO.File]::Exists($file) -and (@(ssh-keygen -F (Get-Values hostname $hostName) -f $file) -notmatch '^[#@]' -cnotlike "*$jobKey*")
    }

    # A name that already leads to a job stays a job's, unless something shows that it is another host's.
    function Test-Job($hostName) {
        ((Test-LeadsToJobs $hostName) -or (Test-LeadsToJobs $hostName $conf)) -and !(Test-Known $hostName)
    }

    function Get-OtherHosts {
        $hosts = [Collections.Generic.SortedSet[string]]::new([StringComparer]::Ordinal)
        foreach ($line in Get-Mentions) {
            $kind, $hostName = $line.Split(' ')
            if ($hostName -eq "*.$name" -or $hosts.Contains($hostName)) { continue }
            if ($kind -eq 'host' -or !(Test-Job ($hostName -replace '[*?]', 'x'))) {
                $hosts.UnionWith([string[]]($hostName, $hostName.ToLowerInvariant()))
            }
        }
        $hosts
    }

    # The files in $dir.

    function Save-File($path, $text, $backup) {
        $old = Read-File $path
        if ([string]::Equals($old, $text)) { return }
        if ($old -and $backup) {
            # A file that cannot be written needs no copy.
            [IO.File]::OpenWrite($path).Close()
            while ([IO.File]::Exists($backup)) { $backup += '~' }
            [IO.File]::Copy($path, $backup)
            "devssh: kept a copy of $path as $backup"
        }
        # Not truncated on opening, which Windows refuses for a hidden file. A link stays a link.
        $file = [IO.File]::OpenWrite($path)
        try { $file.Write($bytes.GetBytes($text), 0, $text.Length); $file.SetLength($text.Length) }
        finally { $file.Close() }
        $changes.Add($path)
        "devssh: wrote $path"
    }

    # Each line, and each name of a Host line, by itself.
    function Split-Parts($lines) {
        @($lines) -notmatch '^#' | ForEach-Object { if ($_ -cmatch '^Host ') { -split $_ } else { $_ } }
    }

    # Keeps a copy if anything would be lost.
    function Save-Lines($path, $lines) {
        $kept = Split-Parts $lines
        $lost = Split-Parts (Read-Lines $path) | Where-Object { $_ -cnotin $kept }
        Save-File $path (($lines -join "`n") + "`n") $(if ($lost) { "$path.old" })
    }

    # The sh script of version 1.0.0 shared connections to jobs, by Match blocks and a script for all clusters.
    function Remove-JobSharing {
        foreach ($file in Find-Files $dir '*.conf') {
            $text = Read-File $file
            if ($text.StartsWith($heading)) { Save-File $file ($text -creplace '(?m)^Match .*/devssh/share .*\n( .*\n)*') }
        }
        if (@(Find-Files $dir '*.conf') + $config | Where-Object { (Read-File $_).Contains('/devssh/share') }) { return }
        foreach ($file in 'share', 'share.old', 'checked.[0-9]*' | ForEach-Object { Find-Files $dir $_ }) {
            [IO.File]::Delete($file)
            $changes.Add($file)
            "devssh: removed $file"
        }
    }

    # The Include.

    # Whether $config gives a job those settings as the files in $dir alone do.
    function Test-TakesEffect($keys, $alone) {
        (Get-Values $keys $anyJob) -ceq (Get-Values $keys $anyJob $alone)
    }

    # ssh takes the first value that it finds for each setting, so the line must come first.
    function Set-IncludeFirst {
        $mark, $rest = [regex]::Match((Read-File $config), '(?s)^(\xEF\xBB\xBF)?(.*)').Groups[1, 2].Value
        $line = [regex]::Escape($include) + '\r?(\n|\z)'
        $ending = if ($rest -match '^.*\r\n') { "`r`n" } else { "`n" }
        Save-File $config ($mark + $include + $ending + ($rest -creplace "(?m)^$line")) "$config.before-devssh"
        "devssh: put `"$include`" at the top of $config"
    }

    function Add-Include($alone) {
        [IO.File]::WriteAllText($alone, "$include`n")
        if (!(Test-LeadsToJobs $anyJob $alone)) {
            throw "devssh: JOB.$name leads to no job, as another pattern in $dir has those names; remove $conf, and add --name=NAME after `"devssh setup`""
        }
        if (Test-TakesEffect ($settings -replace '^\s*(\S+).*', '$1' -join '|') $alone) { return }
        try { Set-IncludeFirst } catch {
            if (!(Test-TakesEffect 'proxycommand|hostkeyalias|userknownhostsfile' $alone)) {
                throw "devssh: cannot write to $config; make this its first line: $include"
            }
        }
    }

    $null = Get-Settings $login
    if ($LASTEXITCODE) {
        throw "devssh: nothing was changed, as ssh cannot read $config; mend it, or save it as UTF-8 with no BOM"
    }
    Assert-NameIsFree
    $others = @(Get-OtherHosts)
    $null = [IO.Directory]::CreateDirectory($dir)
    Remove-JobSharing
    Save-Lines ([IO.Path]::Combine($dir, "$name.known_hosts")) $knownHost
    $top = @($heading; if ($controller) { "# slurmctld: $controller" }; @("Host *.$name") + $others -join ' !')
    # Editors list no pattern. These blocks are empty, so they change no host's settings.
    Save-Lines $conf ($top + $settings + @($jobHosts | ForEach-Object { "Host $_" }))
    $alone = [IO.Path]::GetTempFileName()
    try { Add-Include $alone } finally { [IO.File]::Delete($alone) }

    if (!$changes.Count) { 'devssh: already set up; nothing was changed' }
    $others | ForEach-Object { "devssh: $_ is another host's name here, and is left alone" }
    if ($others) { "devssh: if that is a job's name, comment out its Host block, run set-up again, and put the block back" }
    "devssh: connect with: ssh JOB.$name"
    "devssh: to undo: remove $dir, and the line `"$include`" of $config"
}
