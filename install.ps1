# Installs dshd into an environment of its own and runs `dshd setup` with these arguments. Run it again to upgrade.
# With -Uninstall, it runs `dshd uninstall` and removes the program. It keeps to what Windows PowerShell 5.1 has.
param([switch]$Uninstall)
$ErrorActionPreference = 'Stop'

# Not under AppData, where what the Microsoft Store's Python writes is hidden from other programs.
$environment = Join-Path $env:USERPROFILE '.local\share\dshd'
$commands = Join-Path $env:USERPROFILE '.local\bin'
$python = Join-Path $environment 'Scripts\python.exe'
$launchers = 'dshd.exe', 'scalpel.exe'
$homeAt = [array]::IndexOf($args, '--home')
$homeOption = @(if ($homeAt -ge 0) { $args[$homeAt, ($homeAt + 1)] })

function Stop-Script($message) {
    [Console]::Error.WriteLine($message)
    exit 1
}

function Test-Python($program, $code) {
    $ErrorActionPreference = 'Continue' # Or 5.1 takes any redirected error output for a failure.
    if (-not (Get-Command ([WildcardPattern]::Escape($program)) -CommandType Application -ErrorAction Ignore)) {
        return $false
    }
    & $program -I -c $code 2>&1 | Out-Null
    $LASTEXITCODE -eq 0
}

function New-Environment {
    $candidates = if ($env:PYTHON) { $env:PYTHON } else { 'python', 'py', 'python3' }
    $base = $candidates | Where-Object { Test-Python $_ 'import sys; sys.exit(sys.version_info < (3, 11))' } |
        Select-Object -First 1
    if (-not $base) {
        Stop-Script 'dshd needs Python 3.11 or later. Install it from python.org, or name one in $env:PYTHON.'
    }
    & $base -I -m venv --clear $environment
    if ($LASTEXITCODE) { Stop-Script "Python could not make an environment in $environment." }
}

# Through the registry, as .NET's own way would expand each %NAME% in the user's Path for good.
function Set-OnPath([bool]$wanted) {
    $key = [Microsoft.Win32.Registry]::CurrentUser.CreateSubKey('Environment')
    $entries = @($key.GetValue('Path', '', 'DoNotExpandEnvironmentNames') -split ';' | Where-Object { $_ })
    $others = @($entries | Where-Object { [Environment]::ExpandEnvironmentVariables($_).TrimEnd('\') -ne $commands })
    if ($wanted -ne ($others.Count -lt $entries.Count)) {
        if ($wanted) { $others += $commands }
        if ($others) { $key.SetValue('Path', ($others -join ';'), 'ExpandString') } else { $key.DeleteValue('Path') }
        [Environment]::SetEnvironmentVariable('DSHD_UNSET', [NullString]::Value, 'User') # This has Explorer read it.
        if ($wanted) { "Added $commands to your Path. Open a new terminal to run dshd by name." }
    }
    $key.Close()
}

$isInstalled = Test-Python $python 'import dshd'

if ($Uninstall) {
    if ($isInstalled) {
        & $python -I -m dshd uninstall @homeOption
        if ($LASTEXITCODE) { exit $LASTEXITCODE }
    }
    if (Test-Path -LiteralPath $environment) {
        $libraries = [IO.Directory]::GetFiles($environment, '*.pyd', 'AllDirectories')
        try { foreach ($library in $libraries) { [IO.File]::OpenWrite($library).Close() } }
        catch { Stop-Script 'A daemon for another DSH home still runs. Run `dshd uninstall --home FOLDER` for it first.' }
        [IO.Directory]::Delete($environment, $true)
    }
    if (Test-Path -LiteralPath $commands) {
        foreach ($name in $launchers) { [IO.File]::Delete((Join-Path $commands $name)) }
    }
    foreach ($folder in $commands, (Split-Path $environment), (Split-Path $commands)) {
        try { [IO.Directory]::Delete($folder) } catch { Write-Verbose "$folder is not empty, or is gone." }
    }
    if (-not (Test-Path -LiteralPath $commands)) { Set-OnPath $false }
    "Removed $environment."
    exit
}

"Installing into $environment ..."
if (-not (Test-Python $python 'import pip')) { New-Environment }
if ($isInstalled) { & $python -I -m dshd stop @homeOption | Out-Null } # Windows cannot delete a library in use.
& $python -I -m pip install --quiet --disable-pip-version-check `
    --constraint (Join-Path $PSScriptRoot 'requirements.lock') $PSScriptRoot
if ($LASTEXITCODE) {
    if ($isInstalled) { & $python -I -m dshd start @homeOption }
    Stop-Script 'pip could not install dshd, for the reason above.'
}

[void][IO.Directory]::CreateDirectory($commands)
foreach ($name in $launchers) {
    [IO.File]::Copy((Join-Path $environment "Scripts\$name"), (Join-Path $commands $name), $true)
}
Set-OnPath $true
& $python -I -m dshd setup @args
exit $LASTEXITCODE
