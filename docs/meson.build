data = get_option('datadir')
foreach name : ['ctfconvert', 'ctfmerge', 'ctfdump', 'ctfdiff', 'ctfcc', 'btfconvert', 'ctf2dwarf']
  install_man('man' / name + '.1')
  install_data(
    'completion/ctfkit.bash',
    rename: name,
    install_dir: data / 'bash-completion/completions',
  )
endforeach
install_data('completion/_ctfkit', install_dir: data / 'zsh/site-functions')
