modules = ['gate', 'gate_random', 'own_abi']
helpers += shared_ctfkit
