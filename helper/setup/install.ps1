# ' # " # This line closes any quote that a login script printed before it.
# devssh: sets up this computer for "ssh JOB.@CLUSTER@". Pipe it to: Out-String | Invoke-Expression
# It is all one block, so a copy that was cut short does nothing.
& {
    $ErrorActionPreference = 'Stop'
    $ssh = [IO.Path]::Combine($HOME, '.ssh')
    $config = [IO.Path]::Combine($ssh, 'config')
    $dir = [IO.Path]::Combine($ssh, 'devssh')
    $include = 'Include devssh/*.conf'
    $changes = [Collections.Generic.List[string]]::new()

    # Latin-1 maps each byte to itself, so a file keeps its encoding.
    $bytes = [Text.Encoding]::GetEncoding(28591)
    function Read-File($path) {
        if ([IO.File]::Exists($path)) { $bytes.GetString([IO.File]::ReadAllBytes($path)) } else { '' }
    }

    function Save-File($path, $text, $backup) {
        $old = Read-File $path
        if ([string]::Equals($old, $text)) { return }
        if ($old) {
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

    if ([IO.File]::Exists($config)) {
        $null = ssh -F $config -TG localhost
        if ($LASTEXITCODE) {
            throw "devssh: nothing was changed, as ssh cannot read $config; mend it, or save it as UTF-8 with no BOM"
        }
    }
    $files = [ordered]@{}
    $files['@CLUSTER@.known_hosts'] = @'
@KNOWN_HOST@
'@
    $files['@CLUSTER@.conf'] = @'
@CONFIG@
'@
    $null = [IO.Directory]::CreateDirectory($dir)
    foreach ($name in $files.Keys) {
        $path = [IO.Path]::Combine($dir, $name)
        Save-File $path ($files[$name].Replace("`r", '') + "`n") "$path.old"
    }

    # ssh takes the first value that it finds for each setting, so this line must come first.
    $mark, $rest = [regex]::Match((Read-File $config), '(?s)^(\xEF\xBB\xBF)?(.*)').Groups[1, 2].Value
    $line = [regex]::Escape($include) + '\r?(\n|\z)'
    if ($rest -cnotmatch "^$line") {
        $ending = if ($rest -match '^.*\r\n') { "`r`n" } else { "`n" }
        $text = $mark + $include + $ending + ($rest -creplace "(?m)^$line")
        try { Save-File $config $text "$config.before-devssh" }
        catch { throw "devssh: cannot write to $config; make this its first line: $include" }
        "devssh: put `"$include`" at the top of $config"
    }

    if (!$changes.Count) { 'devssh: already set up; nothing was changed' }
    'devssh: connect with: ssh JOB.@CLUSTER@'
    "devssh: to undo: remove $dir, and the first line of $config"
}
